cmake_minimum_required(VERSION 3.21)

file(STRINGS include/cheeger/version.hpp version_line REGEX "version =")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(cheeger VERSION ${version} LANGUAGES CXX DESCRIPTION "Spectral partitioning and clustering")

include(GNUInstallDirs)

# No single version request accepts both Eigen 3.4 and Eigen 5.
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 CONFIG REQUIRED)
  if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "cheeger needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
  endif()
endif()

find_package(Threads REQUIRED)

add_library(cheeger INTERFACE)
add_library(cheeger::cheeger ALIAS cheeger)
target_compile_features(cheeger INTERFACE cxx_std_20)
target_include_directories(cheeger INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(cheeger INTERFACE Eigen3::Eigen Threads::Threads)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
    add_compile_options(-O2 -DNDEBUG)
  endif()
  add_compile_options(-Wall -Wextra -Wpedantic)
  # Finding MPI takes seconds, so here only the scripts that need it ask.
  option(CHEEGER_PETSC "Look for PETSc and SLEPc, for cheeger::petsc" OFF)
endif()
set(cheeger_target cheeger)
set(cheeger_scope GLOBAL)
include(include/cheeger/detail/targets.cmake)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(BUILD_TESTING "Build the tests" ON)
option(CHEEGER_BUILD_EXAMPLES "Build the cheeger command and the examples" ON)

if(BUILD_TESTING)
  enable_testing()
endif()
if(CHEEGER_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

# The package: headers, a CMake config, a pkg-config file and an archive.
set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/cheeger)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS cheeger EXPORT cheegerTargets)
install(EXPORT cheegerTargets NAMESPACE cheeger:: DESTINATION ${config_dir})

file(CONFIGURE OUTPUT cheegerConfig.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Eigen3 CONFIG)
if(Eigen3_VERSION VERSION_LESS 3.4)
  set(cheeger_FOUND FALSE)
  set(cheeger_NOT_FOUND_MESSAGE "cheeger needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
  return()
endif()
if(NOT TARGET cheeger::cheeger)
  include(${CMAKE_CURRENT_LIST_DIR}/cheegerTargets.cmake)
  set(cheeger_target cheeger::cheeger)
  get_target_property(cheeger_headers cheeger::cheeger INTERFACE_INCLUDE_DIRECTORIES)
  include(${cheeger_headers}/cheeger/detail/targets.cmake)
endif()

foreach(cheeger_component ${cheeger_FIND_COMPONENTS})
  if(TARGET cheeger::${cheeger_component})
    set(cheeger_${cheeger_component}_FOUND TRUE)
  elseif(cheeger_FIND_REQUIRED_${cheeger_component})
    set(cheeger_FOUND FALSE)
    set(cheeger_NOT_FOUND_MESSAGE
        "cheeger::${cheeger_component} is not available. The components are compiled, points (needs nanoflann) and petsc (needs MPI, SLEPc 3.18 and pkg-config)")
  endif()
endforeach()
]])
include(CMakePackageConfigHelpers)
write_basic_package_version_file(cheegerConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/cheegerConfig.cmake ${PROJECT_BINARY_DIR}/cheegerConfigVersion.cmake
        DESTINATION ${config_dir})

file(RELATIVE_PATH headers_from_pc ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT cheeger.pc @ONLY CONTENT [[
Name: cheeger
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Requires: eigen3 >= 3.4
Cflags: -I${pcfiledir}/@headers_from_pc@ -pthread
Libs: -pthread
]])
install(FILES ${PROJECT_BINARY_DIR}/cheeger.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "/build[^/]*/")
include(CPack)
