from ctypes import CDLL, c_char_p, c_int32, c_uint64

gpuvec: CDLL = CDLL("libgpuvec.so.1")  # on Windows, the path of gpuvec.dll
gpuvec.gpuvec_last_error.restype = c_char_p

Pair = c_int32 * 2
total = Pair()
if gpuvec.gpuvec_add_i32(Pair(1, 2), Pair(3, 4), total, c_uint64(2)) != 0:
    raise RuntimeError(gpuvec.gpuvec_last_error().decode())
print(*total)
