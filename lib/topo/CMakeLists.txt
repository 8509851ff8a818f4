# One target a folder. Each finds its headers through a directory that holds a link to that folder alone, so a
# layer can include only the layers that it links.
function(topo_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(topo_${name} STATIC ${sources})
  target_link_libraries(topo_${name} PUBLIC ${ARGN})
  set(headers ${CMAKE_CURRENT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers}/topo)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${headers}/topo/${name} SYMBOLIC)
  target_include_directories(topo_${name} PUBLIC ${headers})
endfunction()

topo_layer(base fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads)
topo_layer(xml topo_base ${TOPO_PUGIXML})
target_include_directories(topo_xml SYSTEM PUBLIC $<TARGET_PROPERTY:pugixml::pugixml,INTERFACE_INCLUDE_DIRECTORIES>)
topo_layer(machine topo_base topo_rocm_headers ${CMAKE_DL_LIBS})
topo_layer(inventory topo_xml topo_machine)
topo_layer(loader topo_inventory)
topo_layer(fabric topo_loader)
topo_layer(trim topo_loader)
topo_layer(detect topo_trim)
topo_layer(plan topo_fabric topo_trim)
topo_layer(validate topo_detect topo_fabric)
topo_layer(diff topo_detect topo_plan)
topo_layer(memory topo_detect)
target_include_directories(topo_memory SYSTEM PRIVATE ${TOPO_CSV_INCLUDE_DIR})
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Raised inside the CSV parser's header, where the truncation is meant.
  target_compile_options(topo_memory PRIVATE -Wno-stringop-truncation)
endif()
topo_layer(guest topo_validate topo_plan)
topo_layer(health topo_validate topo_diff)
topo_layer(job topo_diff)
topo_layer(render topo_guest topo_health topo_job topo_memory)
topo_layer(api topo_render)

add_library(topo_library SHARED public.cpp)
target_link_libraries(topo_library PRIVATE topo_api)
target_link_options(topo_library PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
target_compile_features(topo_library INTERFACE cxx_std_17)
target_include_directories(topo_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(topo_library PROPERTIES OUTPUT_NAME topo EXPORT_NAME topo VERSION ${PROJECT_VERSION} SOVERSION 0)
add_library(topo::topo ALIAS topo_library)

# Where `validate` spends its time. A unity file passes the size at which GCC stops inlining even `starts_with`.
foreach(layer xml inventory loader fabric validate)
  target_compile_options(topo_${layer} PRIVATE "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:--param=inline-unit-growth=200>")
endforeach()

# What runs once a command is built small: a short run spends much of its time in mapping the program's pages.
foreach(layer detect trim guest health render api)
  target_compile_options(topo_${layer} PRIVATE "$<$<CONFIG:Release>:-Os>")
endforeach()
