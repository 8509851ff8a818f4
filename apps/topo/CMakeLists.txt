file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(topo ${sources})
# CLI11 takes longer to compile than all the commands together, so it stays out of their unity file.
set_source_files_properties(cli.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
target_compile_definitions(topo PRIVATE TOPO_VERSION="${PROJECT_VERSION}")
target_link_libraries(topo PRIVATE topo_api CLI11::CLI11)
target_link_options(topo PRIVATE LINKER:--gc-sections)
set_target_properties(topo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TOPO_STATIC_RUNTIME)
  # Hidden, so that a vendor library never binds to this copy of libstdc++ in place of its own.
  target_link_options(topo PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--as-needed)
endif()
