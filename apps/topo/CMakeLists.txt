file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|cli|config_file)\\.cpp$")
add_library(topo_commands STATIC ${sources})
target_include_directories(topo_commands PUBLIC .)
target_compile_definitions(topo_commands PUBLIC TOPO_VERSION="${PROJECT_VERSION}")
target_link_libraries(topo_commands PUBLIC topo_api)

add_library(topo_main OBJECT main.cpp cli.cpp config_file.cpp)
target_link_libraries(topo_main PUBLIC topo_commands CLI11::CLI11)

# The layers that every run needs are linked first. Their code then lies together, and of each template the linker keeps
# their copy, which is built for speed.
add_executable(topo)
foreach(part base xml loader fabric validate inventory machine detect main)
  target_sources(topo PRIVATE $<TARGET_OBJECTS:topo_${part}>)
endforeach()
target_link_libraries(topo PRIVATE topo_commands CLI11::CLI11)
target_link_options(topo PRIVATE LINKER:--gc-sections)
foreach(target topo_main topo_commands)
  target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-Os>")
endforeach()
set_target_properties(topo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TOPO_STATIC_RUNTIME)
  # Hidden, so that a vendor library never binds to this copy of libstdc++ in place of its own.
  target_link_options(topo PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--as-needed)
endif()
