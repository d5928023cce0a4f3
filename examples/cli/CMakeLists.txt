find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# The files of a group are compiled as one, so that the headers they share are parsed once.
set(shell main.cpp input.cpp output.cpp describe.cpp findings.cpp)
set(commands inspect.cpp cluster.cpp predict.cpp cuts.cpp)
set(pictures picture.cpp overview.cpp charts.cpp evidence.cpp layout.cpp neighbour_layout.cpp)
foreach(group shell commands pictures)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()

add_executable(cheeger_cli arguments.cpp reading_options.cpp gunzip.cpp ${shell} ${commands} ${pictures})
set_source_files_properties(arguments.cpp reading_options.cpp PROPERTIES UNITY_GROUP arguments)
set_target_properties(cheeger_cli PROPERTIES OUTPUT_NAME cheeger UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(cheeger_cli PRIVATE cheeger::compiled CLI11::CLI11 nlohmann_json::nlohmann_json
                                          pugixml::pugixml Threads::Threads ZLIB::ZLIB)
install(TARGETS cheeger_cli)
