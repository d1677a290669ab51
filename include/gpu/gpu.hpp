// All of gpuvec's core.
#pragma once

#if __cplusplus < 202002L && (!defined(_MSVC_LANG) || _MSVC_LANG < 202002L)
#error "gpuvec needs C++20: pass -std=c++20 or /std:c++20, or set cpp_std=c++20 in Meson"
#else
#include <gpu/compound.hpp>
#include <gpu/convert.hpp>
#include <gpu/device.hpp>
#include <gpu/error.hpp>
#include <gpu/expr.hpp>
#include <gpu/functions.hpp>
#include <gpu/host_transform.hpp>
#include <gpu/info.hpp>
#include <gpu/math.hpp>
#include <gpu/operators.hpp>
#include <gpu/print.hpp>
#include <gpu/scalar.hpp>
#include <gpu/sources.hpp>
#include <gpu/vector.hpp>
#include <gpu/view.hpp>
#endif
