# Makes the man page, completions and XSD. They are committed, so that a cross build need not run it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(topo_generate EXCLUDE_FROM_ALL ${sources})
target_link_libraries(topo_generate PRIVATE topo_commands)
target_compile_options(topo_generate PRIVATE -O0)
set_target_properties(topo_generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
