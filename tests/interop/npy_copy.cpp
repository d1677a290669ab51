// Usage: npy_copy FROM TO [FROM TO...]   Loads each file, whatever its type and rank, and saves it.
#include <gpu/c/gpuvec.h>

#include <cstdio>

int main(int count, char** paths) {
    for (int next = 1; next + 1 < count; next += 2) {
        gpuvec_array* array = nullptr;
        gpuvec_status status =
            gpuvec_load_npy(nullptr, paths[next], GPUVEC_ANY, GPUVEC_ANY, &array);
        gpuvec_operand loaded{GPUVEC_OPERAND_ARRAY, 0, {}};
        loaded.as.array = array;
        if (status == GPUVEC_OK) status = gpuvec_save_npy(paths[next + 1], &loaded);
        if (status != GPUVEC_OK) std::puts(gpuvec_last_error());
        gpuvec_array_destroy(array);
    }
}
