# pip runs this through scikit-build-core; see docs/python.md.
cmake_minimum_required(VERSION 3.21)

# The library is tuned and measured at this level, where CMake would take -O3.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "The flags of a release build")
project(cheeger_python LANGUAGES CXX)

function(require package remedy)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "Building cheeger for Python needs ${package}, which was not found. Try: ${remedy}")
  endif()
endfunction()

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
require(Python "apt-get install python3-dev")
find_package(nanobind CONFIG QUIET)
require(nanobind "pip install nanobind")
find_package(Eigen3 CONFIG QUIET)
require(Eigen3 "apt-get install libeigen3-dev")
find_package(nanoflann CONFIG QUIET)
require(nanoflann "apt-get install libnanoflann-dev")
find_package(nlohmann_json CONFIG QUIET)
require(nlohmann_json "apt-get install nlohmann-json3-dev")
find_package(pugixml CONFIG QUIET)
require(pugixml "apt-get install libpugixml-dev")
find_package(ZLIB QUIET)
require(ZLIB "apt-get install zlib1g-dev")

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CHEEGER_PETSC OFF)
add_subdirectory(../.. library)

# The command's own files draw the pictures and unpack gzip.
set(command picture.cpp overview.cpp charts.cpp evidence.cpp layout.cpp neighbour_layout.cpp findings.cpp gunzip.cpp)
list(TRANSFORM command PREPEND ../cli/)
file(GLOB binding CONFIGURE_DEPENDS binding/*.cpp)

# The files of a group are compiled as one, so that the headers they share are parsed once.
foreach(group command binding)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()

# Without NOMINSIZE, the linker could give the library inline functions that were built for size.
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${binding} ${command})
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_options(_core PRIVATE -Wall -Wextra -Wpedantic)
target_include_directories(_core PRIVATE ..)
target_link_libraries(_core PRIVATE cheeger::compiled nlohmann_json::nlohmann_json pugixml::pugixml ZLIB::ZLIB)

install(TARGETS _core LIBRARY DESTINATION cheeger)
install(FILES ../../LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
