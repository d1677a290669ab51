// All of gpuvec's core.
#pragma once

#include <gpu/compound.hpp>
#include <gpu/convert.hpp>
#include <gpu/device.hpp>
#include <gpu/error.hpp>
#include <gpu/expr.hpp>
#include <gpu/functions.hpp>
#include <gpu/info.hpp>
#include <gpu/math.hpp>
#include <gpu/operators.hpp>
#include <gpu/print.hpp>
#include <gpu/scalar.hpp>
#include <gpu/sources.hpp>
#include <gpu/vector.hpp>
#include <gpu/view.hpp>
