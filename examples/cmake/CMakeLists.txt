cmake_minimum_required(VERSION 3.16)
project(app CXX)

find_package(gpuvec 0.1 REQUIRED)

add_executable(app ../add.cpp)
target_link_libraries(app PRIVATE gpuvec::gpuvec)
