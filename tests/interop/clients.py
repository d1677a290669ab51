"""DLPack with real clients, through the ctypes example.

Usage: clients.py NumPy|PyTorch|CuPy...   with examples/python on PYTHONPATH
"""

import gc
import importlib
import unittest
import weakref

import numpy as np
from gpuvec_dlpack import Array, call

TYPES = [
    "int8",
    "uint8",
    "int16",
    "int32",
    "int64",
    "float16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]


class Client:
    """What holds for every library. `give` and `take` convert from and to NumPy."""

    def test_every_type_computes_as_numpy_does(self):
        for name in TYPES:
            with self.subTest(name):
                host = (np.arange(6) * 1.5).astype(name).reshape(2, 3)
                x = Array.of(self.give(host))
                found = self.take(self.library.from_dlpack(x * x + x))
                np.testing.assert_array_equal(found, host * host + host, strict=True)

    def test_strided_elements_are_shared_and_not_copied(self):
        host = np.arange(48.0).reshape(6, 8)
        whole = self.give(host)
        for part in (lambda m: m.T, lambda m: m[1::2, 2::3], lambda m: m[:, 3], lambda m: m[2]):
            back = self.library.from_dlpack(Array.of(part(whole), writable=True))
            self.assertEqual(self.address(back), self.address(part(whole)))
            np.testing.assert_array_equal(self.take(back), part(host))

    def test_overlapping_imports_are_read_before_they_are_written(self):
        whole = self.give(np.arange(1_000_000))
        Array.of(whole[1:], writable=True).assign(Array.of(whole[:-1]))
        np.testing.assert_array_equal(self.take(whole)[1:], np.arange(999_999))

    def test_empty_and_scalar_tensors_pass(self):
        for host in np.zeros((0, 3)), np.array(3.0):
            x = Array.of(self.give(host))
            found = self.take(self.library.from_dlpack(x + x))
            np.testing.assert_array_equal(found, host + host, strict=True)

    def test_any_rank_up_to_8_is_shared(self):
        host = np.arange(256.0).reshape((2,) * 8)
        x = Array.of(self.give(host).swapaxes(1, 6)[:, 1])
        expected = host.swapaxes(1, 6)[:, 1]
        found = self.take(self.library.from_dlpack(x * x + x))
        np.testing.assert_array_equal(found, expected * expected + expected, strict=True)
        np.testing.assert_array_equal(
            self.take(self.library.from_dlpack(Array.of(self.give(host)))), host, strict=True
        )

    def test_rank_9_is_refused(self):
        with self.assertRaisesRegex(BufferError, "rank of 9"):
            Array.of(self.give(np.zeros((2,) * 9)))

    def tearDown(self):
        gc.collect()
        call("shutdown")  # refused if a deleter has not run


class NumPy(Client, unittest.TestCase):
    library = np
    give = staticmethod(np.copy)
    take = staticmethod(np.asarray)

    def address(self, array):
        return array.ctypes.data

    def test_read_only_stays_so(self):
        host = np.arange(4)[::-1]
        host.flags.writeable = False
        with self.assertRaisesRegex(BufferError, "read-only"):
            Array.of(host, writable=True)
        x = Array.of(host)
        with self.assertRaisesRegex(BufferError, "read-only"):
            x.assign(x + x)
        back = np.from_dlpack(x)
        self.assertEqual((back.tolist(), back.flags.writeable), ([3, 2, 1, 0], False))

    def test_a_producer_lives_as_long_as_its_last_user(self):
        host = np.array([True, False])
        alive = weakref.ref(host)
        x = Array.of(host)
        back, unused = np.from_dlpack(x), x.__dlpack__(max_version=(1, 0))
        del host, x, unused
        self.assertEqual((alive() is not None, back.tolist()), (True, [True, False]))
        del back
        self.assertIsNone(alive())


class OnGpu(Client):
    """`busy` queues a long kernel on the current stream, so that a missing wait shows."""

    def test_streams_wait_both_ways(self):
        for _ in range(3):
            source = self.give(np.zeros(1 << 22, "float32"))
            with self.stream():
                self.busy()
                source += 3
                x = Array.of(source)
            square = x * x
            with self.stream():
                self.assertTrue((self.take(self.library.from_dlpack(square)) == 9).all())

    def test_an_export_outlasts_the_kernels_that_are_queued_when_it_is_deleted(self):
        x = Array.of(self.give(np.full(1 << 20, 3, "float32")))
        for _ in range(3):
            with self.stream():
                shared = self.library.from_dlpack(x + x)
                self.busy()
                later = shared + 1
                del shared
                x * x  # would have the same memory
                self.assertTrue((self.take(later) == 7).all())


class PyTorch(OnGpu, unittest.TestCase):
    def setUp(self):
        self.library = importlib.import_module("torch")

    def give(self, host):
        return self.library.tensor(host).cuda()

    def take(self, tensor):
        return tensor.cpu().numpy()

    def address(self, tensor):
        return tensor.data_ptr()

    def stream(self):
        return self.library.cuda.stream(self.library.cuda.Stream())

    def busy(self):
        self.library.cuda._sleep(100_000_000)

    def test_both_16_bit_types_round_as_pytorch_does(self):
        torch = self.library
        for kind in torch.float16, torch.bfloat16:
            a, b = (torch.randn(1 << 20, device="cuda").mul(100).to(kind) for _ in range(2))
            self.assertTrue(torch.equal(torch.from_dlpack(Array.of(a) * Array.of(b)), a * b))

    def test_float8_is_refused(self):
        torch = self.library
        with self.assertRaisesRegex(BufferError, "type is not supported"):
            Array.of(torch.zeros(4, dtype=torch.float8_e4m3fn, device="cuda"))


class CuPy(OnGpu, unittest.TestCase):
    def setUp(self):
        self.library = importlib.import_module("cupy")

    def give(self, host):
        array = self.library.array(host)
        self.library.cuda.get_current_stream().synchronize()
        return array

    def take(self, array):
        return array.get()

    def address(self, array):
        return array.data.ptr

    def stream(self):
        return self.library.cuda.Stream(non_blocking=True)

    def busy(self):
        spin = "for (long long end = clock64() + 100000000; clock64() < end;) {}"
        self.library.RawKernel(f'extern "C" __global__ void spin() {{ {spin} }}', "spin")(
            (1,), (1,), ()
        )


if __name__ == "__main__":
    unittest.main()
