# A user's plain Makefile. Run it in an empty folder, with -f.
VPATH := $(dir $(lastword $(MAKEFILE_LIST)))../../../examples
CFLAGS += $(shell pkg-config --cflags ixbridge)
LDLIBS += $(shell pkg-config --libs ixbridge) -lm

moe_layer:
