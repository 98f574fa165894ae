// paged_attention's head_mapping. The library knows one mapping only, so any other is refused.
#ifndef IXB_PYTHON_HEAD_MAPPING_H
#define IXB_PYTHON_HEAD_MAPPING_H

#include "python/argument.h"

namespace ixb::python {

void check_head_mapping(const Argument &head_mapping, int64_t heads, int64_t kv_heads);

} // namespace ixb::python

#endif
