// One kernel for all work whose cells are independent: it calls cell(row, column) once for each.
#ifndef IXB_DEVICE_CELLS_CUH
#define IXB_DEVICE_CELLS_CUH

#include "device/pack.cuh"

namespace ixb {

constexpr int CELL_THREADS = 256;

template <class Cell> struct CellJob {
    Cell cell;
    int64_t rows;
    int columns;
};

template <class Cell>
__global__ void __launch_bounds__(CELL_THREADS) cells_kernel(CellJob<Cell> job) {
    const int first_column = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    const int column_step = (int)(gridDim.x * blockDim.x);
    const unsigned row_step = gridDim.y * blockDim.y;
    for (int64_t row = blockIdx.y * blockDim.y + threadIdx.y; row < job.rows; row += row_step)
        for (int column = first_column; column < job.columns; column += column_step)
            job.cell(row, column);
}

// Neighbouring threads take neighbouring columns; short rows share a block.
template <class Cell>
cudaError_t for_each_cell(const op_call *call, int64_t rows, int64_t columns, Cell cell) {
    const int across = power_of_two_from((int)least<int64_t>(columns, CELL_THREADS));
    const int down = CELL_THREADS / across;
    return launch(call, cells_kernel<Cell>, dim3(grid_axis(columns, across), grid_axis(rows, down)),
                  dim3(across, down), CellJob<Cell>{cell, rows, (int)columns});
}

} // namespace ixb

#endif
