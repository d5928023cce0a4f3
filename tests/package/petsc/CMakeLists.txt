# Someone else's project, header-only on the installed package. tests/petsc/run builds it.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

find_package(cheeger CONFIG REQUIRED COMPONENTS petsc)
add_executable(consumer ../../../examples/petsc/cluster_petsc.cpp)
target_link_libraries(consumer PRIVATE cheeger::petsc)
