/* Errors, devices, arrays and element-wise expressions. Include <gpu/c/gpuvec.h>. */
#ifndef GPUVEC_C_CORE_H
#define GPUVEC_C_CORE_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <gpu/c/ops.h>
#include <gpu/c/types.h>
#include <stdint.h>

#if UINTPTR_MAX < UINT64_MAX
#error "gpuvec is 64-bit only, as CUDA is: build for x64 or another 64-bit target"
#endif

/* On Windows, users of the static library define GPUVEC_STATIC. */
#if !defined(_WIN32)
#define GPUVEC_API __attribute__((visibility("default")))
#elif defined(GPUVEC_STATIC)
#define GPUVEC_API
#elif defined(GPUVEC_BUILDING)
#define GPUVEC_API __declspec(dllexport)
#else
#define GPUVEC_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Versions and errors ---- */

#define GPUVEC_ABI_VERSION 1

typedef int32_t gpuvec_status;
enum {
    GPUVEC_OK = 0,
    GPUVEC_INVALID_ARGUMENT = 1,
    GPUVEC_SIZE_MISMATCH = 2,
    GPUVEC_OUT_OF_RANGE = 3,
    GPUVEC_OUT_OF_MEMORY = 4,
    GPUVEC_NO_DEVICE = 5,
    GPUVEC_DEVICE_LOST = 6,
    GPUVEC_LIBRARY_MISSING = 7,
    GPUVEC_LIMIT_EXCEEDED = 8,
    GPUVEC_NUMERICAL = 9,
    GPUVEC_DEVICE_FAILURE = 10, /* the driver refused a call that is none of the steps below */
    GPUVEC_INTERNAL = 11,
    /* The driver refused one step, and the device stays usable. */
    GPUVEC_ALLOCATION_FAILED = 12,
    GPUVEC_UPLOAD_FAILED = 13,
    GPUVEC_LAUNCH_FAILED = 14,
    GPUVEC_WAIT_FAILED = 15,
    GPUVEC_DOWNLOAD_FAILED = 16,
    GPUVEC_FILE_ERROR = 17 /* a file cannot be read or written, or is damaged */
};

GPUVEC_API uint32_t gpuvec_abi_version(void);
/* The library's release, such as "0.2.0". */
GPUVEC_API const char* gpuvec_version(void);
/* The text of the calling thread's latest failure, valid until its next one. Never null. */
GPUVEC_API const char* gpuvec_last_error(void);
/* "ok", "size_mismatch" and so on; "unknown" for a number that is no status. */
GPUVEC_API const char* gpuvec_status_name(gpuvec_status status);

/* A report on the backend, the devices, versions, and why a GPU is not in use. Writes at most
 * `capacity` bytes, the terminator included; `length` (optional) gets the whole text's length. */
GPUVEC_API gpuvec_status gpuvec_info(char* text, uint64_t capacity, uint64_t* length);

enum {
    GPUVEC_LOG_WARNING = 1,
    GPUVEC_LOG_TRACE = 2 /* each launch and transfer, if the environment has GPUVEC_LOG=1 */
};
/* May be called on any thread, and must not call gpuvec. */
typedef void (*gpuvec_log_handler)(int32_t level, const char* message, void* user);
/* Replaces the log handler; null restores the default, which writes to stderr. `release`
 * (optional) is called with `user` once this handler has itself been replaced and is idle. */
GPUVEC_API gpuvec_status gpuvec_set_log_handler(gpuvec_log_handler handler, void* user,
                                                void (*release)(void* user));

/* ---- Devices: their handles last as long as the process ---- */

typedef struct gpuvec_device gpuvec_device;
enum { GPUVEC_DEVICE_CPU = 1, GPUVEC_DEVICE_CUDA = 2 };

/* In structs that begin with `struct_size` the caller sets it to sizeof the struct, so that later
 * releases can add fields. */
typedef struct gpuvec_device_info {
    uint64_t struct_size;
    int32_t kind;
    int32_t index;
    const char* id;   /* "cpu", "cuda:0" */
    const char* name; /* "NVIDIA H100 80GB HBM3" */
    uint64_t total_bytes;
    uint64_t bytes_in_use; /* by gpuvec's live arrays and expressions */
    uint64_t allocations;  /* since the process began */
    uint64_t kernels;      /* passes and algorithms since the process began */
    uint64_t pinned_bytes; /* of host memory: gpuvec_pinned_allocate's, and that of transfers */
} gpuvec_device_info;

/* 0 GPUs is a success. */
GPUVEC_API gpuvec_status gpuvec_gpu_count(int32_t* count);
/* The GPUs come first and the CPU last. */
GPUVEC_API gpuvec_status gpuvec_device_count(int32_t* count);
GPUVEC_API gpuvec_status gpuvec_device_at(int32_t position, gpuvec_device** device);
/* Also starts the device, so that GPUVEC_NO_DEVICE can say why it cannot be had. */
GPUVEC_API gpuvec_status gpuvec_device_find(int32_t kind, int32_t index, gpuvec_device** device);
GPUVEC_API gpuvec_status gpuvec_device_describe(const gpuvec_device* device,
                                                gpuvec_device_info* info);
/* The bytes that gpuvec could still allocate there. Starts the device. */
GPUVEC_API gpuvec_status gpuvec_device_free_bytes(gpuvec_device* device, uint64_t* bytes);
/* The calling thread's device if one is set, else the process's. */
GPUVEC_API gpuvec_status gpuvec_default_device(gpuvec_device** device);
/* Null unsets it. `previous` (optional) gets the earlier setting, which may be null. */
GPUVEC_API gpuvec_status gpuvec_set_thread_device(gpuvec_device* device, gpuvec_device** previous);
/* Waits for the work queued on every stream of `device`; null means every device in use. */
GPUVEC_API gpuvec_status gpuvec_synchronize(gpuvec_device* device);
/* Finishes all work and releases what gpuvec holds on every device. Refused while an array or
 * expression holds memory, or a stream, an event or pinned memory lives. Any later call starts the
 * library again. */
GPUVEC_API gpuvec_status gpuvec_shutdown(void);

/* ---- Operands ---- */

/* Elements in device memory: a vector, a matrix or a view. Each handle is destroyed once. */
typedef struct gpuvec_array gpuvec_array;
/* An immutable lazy value, which gives what its arrays held when it was made. Counted. */
typedef struct gpuvec_expr gpuvec_expr;

enum {
    GPUVEC_OPERAND_VALUE = 1, /* a host scalar of `type` */
    GPUVEC_OPERAND_ARRAY = 2,
    GPUVEC_OPERAND_EXPR = 3,
    GPUVEC_OPERAND_EMPTY = 4,        /* a vector of `type` with no elements and no device */
    GPUVEC_OPERAND_EMPTY_MATRIX = 5, /* the same, of 0 by 0 */
    GPUVEC_OPERAND_EMPTY_ARRAY = 6   /* the same, of the rank in `as.i` */
};

typedef struct gpuvec_operand {
    int32_t kind;
    int32_t type; /* handles know their own */
    union {
        int64_t i;  /* signed integers */
        uint64_t u; /* unsigned integers and bool */
        double f;   /* the floating types */
        const gpuvec_array* array;
        const gpuvec_expr* expr;
        double z[2]; /* complex types: the real and the imaginary part */
    } as;
} gpuvec_operand;

/* The room for axes in gpuvec_layout. A higher rank needs gpuvec_describe_axes. */
#define GPUVEC_MAX_RANK 4

typedef struct gpuvec_layout {
    uint64_t struct_size;
    int32_t type;
    int32_t rank;
    uint64_t size;         /* the product of the shape */
    uint64_t capacity;     /* what a vector or matrix can hold without moving; otherwise `size` */
    gpuvec_device* device; /* null for an operand that reads no array */
    const void* data;      /* the address of an array's element 0, with no ordering; else null */
    uint64_t shape[GPUVEC_MAX_RANK];
    int64_t strides[GPUVEC_MAX_RANK]; /* in elements; arrays only */
} gpuvec_layout;

GPUVEC_API gpuvec_status gpuvec_describe(const gpuvec_operand* operand, gpuvec_layout* layout);

/* Computes `count` elements from `first` on, writes them to host memory in the operand's type,
 * and waits. */
GPUVEC_API gpuvec_status gpuvec_read(const gpuvec_operand* operand, uint64_t first, uint64_t count,
                                     void* host);
/* A hint that newly allocated host memory is about to be filled. On Linux it asks for huge pages.
 */
GPUVEC_API void gpuvec_advise_host(void* host, uint64_t bytes);

/* The same for a debugger: an error of earlier work stays for the program's own next wait. */
GPUVEC_API gpuvec_status gpuvec_peek(const gpuvec_operand* operand, uint64_t first, uint64_t count,
                                     void* host);

/* ---- Arrays ---- */

/* A new array with unspecified contents. A null `device` is the default device. */
GPUVEC_API gpuvec_status gpuvec_array_create(gpuvec_device* device, int32_t type, int32_t rank,
                                             const uint64_t* shape, gpuvec_array** array);
/* A new array that holds `value`, cast to `type`. A null `device` is the value's own, or the
 * default if it has none; any other gets a copy. */
GPUVEC_API gpuvec_status gpuvec_array_from(gpuvec_device* device, int32_t type,
                                           const gpuvec_operand* value, gpuvec_array** array);
/* A view of `count` elements along `axis`, from `first`, `stride` apart (not 0; may be negative).
 * It shares the storage and keeps it alive. */
GPUVEC_API gpuvec_status gpuvec_array_slice(const gpuvec_array* array, int32_t axis, uint64_t first,
                                            uint64_t count, int64_t stride, gpuvec_array** view);
/* Null is ignored. */
GPUVEC_API gpuvec_status gpuvec_array_destroy(gpuvec_array* array);

/* Vectors only, not views. New elements take `fill`, or are unspecified if it is null. */
GPUVEC_API gpuvec_status gpuvec_array_resize(gpuvec_array* array, uint64_t size,
                                             const gpuvec_operand* fill);
GPUVEC_API gpuvec_status gpuvec_array_reserve(gpuvec_array* array, uint64_t capacity);
/* The device pointer, for writing: live expressions get a copy of their old contents first. See
 * also gpuvec_array_lend. */
GPUVEC_API gpuvec_status gpuvec_array_data(gpuvec_array* array, void** data);

enum {
    /* A vector or matrix takes the shape of its source, and its device too if it has no storage. */
    GPUVEC_ASSIGN_RESIZE = 1,
    /* The caller will only release the expression afterwards, so nothing is copied for it. */
    GPUVEC_ASSIGN_LAST_USE = 2,
    /* With GPUVEC_ASSIGN_RESIZE: if the value comes from a reduction along an axis, the vector lies
     * along that axis beside a matrix too. Otherwise it keeps an axis only if that is the value's.
     */
    GPUVEC_ASSIGN_AXIS = 4
};

/* Writes `value`, cast to the array's type, as if all of it were read first. A value of rank 0
 * fills the array, and in a matrix an axis of size 1 is repeated to fit. */
GPUVEC_API gpuvec_status gpuvec_assign(gpuvec_array* array, const gpuvec_operand* value,
                                       uint32_t flags);
/* Writes `count` host elements of the array's type, and waits.
 * A vector takes GPUVEC_ASSIGN_RESIZE. */
GPUVEC_API gpuvec_status gpuvec_write(gpuvec_array* array, const void* host, uint64_t count,
                                      uint32_t flags);

/* ---- Expressions: each new one is released once ---- */

/* Casts the operands to `type` and applies `op` (see ops.h). The exceptions: conditions count as
 * true when not zero, and shift counts and comparisons of integers go by value. */
GPUVEC_API gpuvec_status gpuvec_apply(int32_t op, int32_t type, const gpuvec_operand* operands,
                                      int32_t count, gpuvec_expr** expr);
/* The same. If it succeeds, it then releases each expression whose bit is set in `released`: 1 for
 * the first operand. */
GPUVEC_API gpuvec_status gpuvec_apply_releasing(int32_t op, int32_t type,
                                                const gpuvec_operand* operands, int32_t count,
                                                uint32_t released, gpuvec_expr** expr);

/* A complex number converts only to a complex type or to bool. */
enum {
    GPUVEC_CAST = 1,     /* integers wrap; floats truncate and clamp, and NaN gives 0 */
    GPUVEC_SATURATE = 2, /* clamps; floats round to nearest, ties to even, and NaN gives 0 */
    GPUVEC_BIT_CAST = 3  /* keeps the bits; the sizes must match */
};
GPUVEC_API gpuvec_status gpuvec_convert(int32_t conversion, int32_t type,
                                        const gpuvec_operand* operand, gpuvec_expr** expr);

/* `value`, of rank 0, at every position. */
GPUVEC_API gpuvec_status gpuvec_full(int32_t type, int32_t rank, const uint64_t* shape,
                                     const gpuvec_operand* value, gpuvec_expr** expr);
/* start + step * i, computed in `type`. Both have rank 0. */
GPUVEC_API gpuvec_status gpuvec_iota(int32_t type, uint64_t size, const gpuvec_operand* start,
                                     const gpuvec_operand* step, gpuvec_expr** expr);
/* `size` evenly spaced values between two host scalars, both included. Integers round down. */
GPUVEC_API gpuvec_status gpuvec_linspace(int32_t type, const gpuvec_operand* first,
                                         const gpuvec_operand* last, uint64_t size,
                                         gpuvec_expr** expr);
/* A bool of rank 0: whether two operands have one shape, and equal elements compared in `type`. */
GPUVEC_API gpuvec_status gpuvec_equal(int32_t type, const gpuvec_operand* left,
                                      const gpuvec_operand* right, gpuvec_expr** expr);

/* Both ignore null. */
GPUVEC_API gpuvec_status gpuvec_expr_retain(const gpuvec_expr* expr);
GPUVEC_API gpuvec_status gpuvec_expr_release(const gpuvec_expr* expr);

/* ---- Host arrays in and out ----
 *
 * These wait, and take any size through a fixed amount of device memory. The output may overlap
 * the inputs. If the device fails part of the way through, some of it may have been written. */

/* out[i] = a[i] + b[i], on the default device. Integers wrap. */
GPUVEC_API gpuvec_status gpuvec_add_i32(const int32_t* a, const int32_t* b, int32_t* out,
                                        uint64_t n);
GPUVEC_API gpuvec_status gpuvec_add_i64(const int64_t* a, const int64_t* b, int64_t* out,
                                        uint64_t n);
GPUVEC_API gpuvec_status gpuvec_add_f32(const float* a, const float* b, float* out, uint64_t n);
GPUVEC_API gpuvec_status gpuvec_add_f64(const double* a, const double* b, double* out, uint64_t n);

/* An expression that stands for `size` host elements. Only gpuvec_host_transform can compute
 * what is built from it. */
GPUVEC_API gpuvec_status gpuvec_placeholder(int32_t type, uint64_t size, gpuvec_expr** expr);

#define GPUVEC_MAX_HOST_INPUTS 256

typedef struct gpuvec_host_input {
    const gpuvec_expr* placeholder;
    const void* data; /* the placeholder's number of elements, of its type */
} gpuvec_host_input;

/* Writes `value`, cast to `type`, to `size` host elements at `out`. Each of the `count` inputs
 * gives the elements of one placeholder. Runs on the device of the arrays that `value` reads, or
 * on the default device if it reads none. */
GPUVEC_API gpuvec_status gpuvec_host_transform(int32_t type, void* out, uint64_t size,
                                               const gpuvec_operand* value,
                                               const gpuvec_host_input* inputs, int32_t count);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
