# The targets that depend on the machine that uses the library. Both the project and its installed
# package include this, with `cheeger_target` naming the header-only target, and `cheeger_scope`
# GLOBAL where a parent project must see the others.

find_package(nanoflann CONFIG QUIET)
if(TARGET nanoflann::nanoflann)
  add_library(cheeger::points INTERFACE IMPORTED ${cheeger_scope})
  target_link_libraries(cheeger::points INTERFACE ${cheeger_target} nanoflann::nanoflann)
endif()

# PETSc and SLEPc describe themselves to pkg-config alone, and leave MPI out.
option(CHEEGER_PETSC "Look for PETSc and SLEPc, for cheeger::petsc" ON)
if(CHEEGER_PETSC AND NOT TARGET cheeger::petsc)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(cheeger_slepc QUIET IMPORTED_TARGET slepc>=3.18)
  endif()
  if(TARGET PkgConfig::cheeger_slepc)
    find_package(MPI QUIET COMPONENTS CXX)
  endif()
  if(TARGET PkgConfig::cheeger_slepc AND TARGET MPI::MPI_CXX)
    add_library(cheeger::petsc INTERFACE IMPORTED ${cheeger_scope})
    target_link_libraries(cheeger::petsc INTERFACE ${cheeger_target} PkgConfig::cheeger_slepc MPI::MPI_CXX)
  endif()
endif()

if(TARGET cheeger_compiled)
  return()
endif()
# It is built with the program's own flags, on which Eigen's alignment depends, and only if linked.
add_library(cheeger_compiled STATIC EXCLUDE_FROM_ALL)
add_library(cheeger::compiled ALIAS cheeger_compiled)
target_compile_definitions(cheeger_compiled PUBLIC CHEEGER_COMPILED)
target_link_libraries(cheeger_compiled PUBLIC ${cheeger_target} $<TARGET_NAME_IF_EXISTS:cheeger::points>)
file(GLOB cheeger_calls RELATIVE ${CMAKE_CURRENT_LIST_DIR} ${CMAKE_CURRENT_LIST_DIR}/*/calls.hpp)
list(REMOVE_ITEM cheeger_calls petsc/calls.hpp)
if(NOT TARGET cheeger::points)
  list(FILTER cheeger_calls EXCLUDE REGEX "^(neighbours|points)/")
endif()

# A unit for each folder's calls, so that a change rebuilds little.
foreach(cheeger_header ${cheeger_calls})
  string(REPLACE "/calls.hpp" ".cpp" cheeger_unit ${CMAKE_CURRENT_BINARY_DIR}/cheeger_units/${cheeger_header})
  file(CONFIGURE OUTPUT ${cheeger_unit} CONTENT "#include <cheeger/detail/${cheeger_header}>\n")
  target_sources(cheeger_compiled PRIVATE ${cheeger_unit})
endforeach()
