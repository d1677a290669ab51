// Built as libcuda.so.1: a driver that is too old for any toolkit that gpuvec builds with.
extern "C" int cuDriverGetVersion(int* version) {
    *version = 11020;
    return 0;
}
