/* The emulated card: its state, its devices, and errors. */
#include "card.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* CoreX's limit for a grid's first axis is not known, so all three get the lowest of CUDA's. */
struct emulation_settings emulation_settings = {
    .warp_size = 64, .max_grid_axis = 65535, .devices = 1, .memory = (size_t)32 << 30};
struct emulation_counts emulation_counts;

static _Thread_local cudaError_t last_error;
static _Thread_local int current_device;

static bool environment_says(const char *name, const char *value) {
    const char *found = getenv(name);
    return found && strcmp(found, value) == 0;
}

__attribute__((constructor)) static void read_warp_size(void) {
    if (environment_says("IXBRIDGE_TEST_WARP_SIZE", "32"))
        emulation_settings.warp_size = 32;
}

bool card_is(const char *state) {
    return environment_says("IXBRIDGE_TEST_CARD", state);
}

int card_current_device(void) {
    return current_device;
}

cudaError_t card_result(cudaError_t error) {
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t card_fault(void) {
    if (card_is("absent"))
        return card_result(cudaErrorNoDevice);
    return card_result(card_is("busy") ? cudaErrorDevicesUnavailable : cudaSuccess);
}

/* A busy card still answers questions about itself. */
static cudaError_t check_device(int device) {
    if (card_is("absent"))
        return card_result(cudaErrorNoDevice);
    bool exists = device >= 0 && device < emulation_settings.devices;
    return card_result(exists ? cudaSuccess : cudaErrorInvalidDevice);
}

void **__cudaRegisterFatBinary(void *image);
void **__cudaRegisterFatBinary(void *image) {
    static void *newest;
    newest = image;
    return &newest;
}

/* For probes to find. Sources reach emulation_queue instead, through a macro of this name. */
cudaError_t cudaLaunchKernel(void);
cudaError_t cudaLaunchKernel(void) {
    return card_result(cudaErrorInvalidDeviceFunction);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
    return cudaRuntimeGetVersion(version);
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorString(cudaError_t error) {
    switch (error) {
    case cudaSuccess:
        return "no error";
    case cudaErrorMemoryAllocation:
        return "out of memory";
    case cudaErrorInvalidConfiguration:
        return "invalid configuration argument";
    case cudaErrorDevicesUnavailable:
        return "all CUDA-capable devices are busy or unavailable";
    case cudaErrorInvalidDeviceFunction:
        return "invalid device function";
    case cudaErrorNoDevice:
        return "no CUDA-capable device is detected";
    case cudaErrorInvalidDevice:
        return "invalid device ordinal";
    case cudaErrorInvalidResourceHandle:
        return "invalid resource handle";
    case cudaErrorLaunchFailure:
        return "unspecified launch failure";
    default:
        return "the emulated runtime refused the call";
    }
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = card_is("absent") ? 0 : emulation_settings.devices;
    return check_device(0);
}

cudaError_t cudaGetDevice(int *device) {
    *device = current_device;
    return check_device(current_device);
}

cudaError_t cudaSetDevice(int device) {
    cudaError_t error = check_device(device);
    if (error == cudaSuccess)
        current_device = device;
    return error;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    snprintf(properties->name, sizeof properties->name, "Stand-in card (CPU emulation)");
    return check_device(device);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    switch (attribute) {
    case cudaDevAttrWarpSize:
        *value = (int)emulation_settings.warp_size;
        break;
    case cudaDevAttrMultiProcessorCount:
        *value = 16;
        break;
    case cudaDevAttrComputeCapabilityMajor:
        *value = 7;
        break;
    case cudaDevAttrComputeCapabilityMinor:
        *value = environment_says("IXBRIDGE_TEST_CARD_ARCH", "ivcore11");
        break;
    default:
        return card_result(cudaErrorInvalidValue);
    }
    return check_device(device);
}
