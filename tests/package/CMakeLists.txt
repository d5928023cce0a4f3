# Someone else's project. `run` builds it against each form of the package.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(CHEEGER_GIT)
  include(FetchContent)
  FetchContent_Declare(cheeger GIT_REPOSITORY ${CHEEGER_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(cheeger)
  if(TARGET cheeger_cli OR TARGET cheeger_tests)
    message(FATAL_ERROR "a subproject must build no tests or examples")
  endif()
else()
  find_package(cheeger 0.1 CONFIG REQUIRED COMPONENTS points compiled)
endif()

get_target_property(exported cheeger::cheeger INTERFACE_COMPILE_OPTIONS)
if(exported OR NOT TARGET cheeger::points)
  message(FATAL_ERROR "the package must export cheeger::points, and no flags: ${exported}")
endif()

add_compile_options(-Wall -Wextra -Werror)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE cheeger::cheeger)

# Header-only in two files, of which one has OpenMP.
add_executable(two_files main.cpp openmp.cpp)
target_link_libraries(two_files PRIVATE cheeger::points -fopenmp)
set_source_files_properties(openmp.cpp PROPERTIES COMPILE_OPTIONS -fopenmp)

add_executable(compiled main.cpp)
target_link_libraries(compiled PRIVATE cheeger::compiled)
