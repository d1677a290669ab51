cmake_minimum_required(VERSION 3.24)
project(app C CXX)

# Give one of these: -DARCHIVE=gpuvec-VERSION-....tar.xz, which is built already, or -DREPOSITORY=URL.
include(FetchContent)
if(ARCHIVE)
  FetchContent_Declare(gpuvec URL "${ARCHIVE}")
else()
  FetchContent_Declare(gpuvec GIT_REPOSITORY "${REPOSITORY}" GIT_TAG HEAD)
endif()
FetchContent_MakeAvailable(gpuvec)

add_executable(app ../add.cpp)
target_link_libraries(app PRIVATE gpuvec::gpuvec)

add_executable(app_in_c ../c/linked.c)
target_link_libraries(app_in_c PRIVATE gpuvec::c)
