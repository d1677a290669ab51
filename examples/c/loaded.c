/* Adds two host arrays through a gpuvec that is loaded at run time. Needs none of its headers. */
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#define OPEN() LoadLibraryA("gpuvec.dll")
#define FIND(library, name) (void (*)(void)) GetProcAddress(library, name)
#define CLOSE(library) FreeLibrary(library)
#define EXPLAIN() fprintf(stderr, "loading gpuvec.dll: error %lu\n", GetLastError())
#else
#include <dlfcn.h>
#define OPEN() dlopen("libgpuvec.so.1", RTLD_NOW)
#define FIND(library, name) dlsym(library, name)
#define CLOSE(library) dlclose(library)
#define EXPLAIN() fprintf(stderr, "%s\n", dlerror())
#endif

typedef int32_t (*AddFunction)(const int32_t* a, const int32_t* b, int32_t* out, uint64_t n);
typedef const char* (*ErrorFunction)(void);

int main(void) {
    void* library = OPEN();
    if (!library) {
        EXPLAIN(); /* NOLINT(concurrency-mt-unsafe) */
        return 1;
    }
    const AddFunction add = (AddFunction)FIND(library, "gpuvec_add_i32");
    const ErrorFunction last_error = (ErrorFunction)FIND(library, "gpuvec_last_error");

    const int32_t a[] = {1, 2}, b[] = {3, 4};
    int32_t sum[2];
    const int32_t status = add(a, b, sum, 2);
    if (status == 0) printf("%d %d\n", sum[0], sum[1]);
    else fprintf(stderr, "%s\n", last_error());

    CLOSE(library);
    return status;
}
