cmake_minimum_required(VERSION 3.24...4.1)
project(imgmotif LANGUAGES CXX)

option(IMGMOTIF_PYTHON "Build the Python extension" OFF)
option(IMGMOTIF_TESTS "Build the C++ tests and benchmarks" OFF)
option(IMGMOTIF_OPENMP "Use OpenMP where the compiler has it" ON)
option(IMGMOTIF_SANITIZE "Build with ASan and UBSan" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Fused multiply-adds would make results differ between processors.
add_compile_options(-Wall -Wextra -Wno-psabi -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(IMGMOTIF_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(IMGMOTIF_TESTS)
  enable_testing()
  add_subdirectory(third_party)
endif()
add_subdirectory(cpp)
