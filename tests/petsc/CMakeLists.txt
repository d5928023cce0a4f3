# `run` builds these, and starts them under mpiexec.
add_executable(petsc_tests EXCLUDE_FROM_ALL main.cpp calls.cpp)
target_include_directories(petsc_tests PRIVATE ..)
target_link_libraries(petsc_tests PRIVATE cheeger::petsc cheeger::compiled Catch2::Catch2)
target_compile_options(petsc_tests PRIVATE -O1 -UNDEBUG)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE")

add_executable(petsc_measure EXCLUDE_FROM_ALL measure.cpp)
target_link_libraries(petsc_measure PRIVATE cheeger::petsc cheeger::compiled)

target_link_libraries(petsc_snippet PRIVATE cheeger::petsc)
