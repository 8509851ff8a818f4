find_package(Catch2 REQUIRED)

add_library(topo_fakes STATIC support/fake_fabric.cpp support/fake_machine.cpp support/gpu_boards.cpp support/job_logs.cpp support/samples.cpp support/scratch.cpp)
target_include_directories(topo_fakes PUBLIC .)
target_link_libraries(topo_fakes PUBLIC topo_base)

add_executable(topo_make_node support/make_node.cpp)
target_link_libraries(topo_make_node PRIVATE topo_fakes)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(topo_tests support/run.cpp ${sources})
target_link_libraries(topo_tests PRIVATE topo_fakes topo_api Catch2::Catch2WithMain)
target_compile_definitions(topo_tests PRIVATE TOPO_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TOPO_BINARY_DIR="${PROJECT_BINARY_DIR}")
# Optimising the tests themselves would take longer than running them.
target_compile_options(topo_tests PRIVATE -O0)
target_compile_options(topo_fakes PRIVATE -O0)
if(TOPO_PRECOMPILE)
  target_precompile_headers(topo_tests PRIVATE ${TOPO_COMMON_HEADERS} support/catch.hpp)
endif()
set_target_properties(topo_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
set_target_properties(topo_tests topo_make_node PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(topo_tests topo topo_generate topo_make_node)

# Apart from the others, since the public header has types of the same names as the layers below it.
add_executable(topo_library_tests library/public_header.cpp)
target_link_libraries(topo_library_tests PRIVATE topo_fakes topo_library Catch2::Catch2WithMain)
target_compile_definitions(topo_library_tests PRIVATE TOPO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(topo_library_tests PRIVATE -O0)
add_dependencies(topo_tests topo_library_tests)
add_test(NAME library COMMAND topo_library_tests)

function(topo_stand_in target source file)
  add_library(${target} MODULE support/stand_ins/${source})
  cmake_path(GET file PARENT_PATH directory)
  cmake_path(GET file FILENAME name)
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${directory})
  add_dependencies(topo_tests ${target})
endfunction()
topo_stand_in(stand_in_nvml nvml.cpp stand_ins/libnvidia-ml.so.1)
topo_stand_in(stand_in_old_nvml nvml.cpp stand_ins/old/libnvidia-ml.so.1)
target_compile_definitions(stand_in_old_nvml PRIVATE STAND_IN_OLD)
topo_stand_in(stand_in_amd_smi amd_smi.cpp stand_ins/libamd_smi.so.27)
topo_stand_in(stand_in_dcmi dcmi.cpp stand_ins/libdcmi.so)
topo_stand_in(stand_in_acl acl.cpp stand_ins/libacl_rt.so)
topo_stand_in(stand_in_old_acl acl.cpp stand_ins/old/libacl_rt.so)
target_compile_definitions(stand_in_old_acl PRIVATE STAND_IN_OLD)
if(TOPO_HAVE_HIP)
  topo_stand_in(stand_in_hip hip.cpp stand_ins/libamdhip64.so.7)
  target_link_libraries(stand_in_hip PRIVATE topo_rocm_headers)
endif()

# The fuzz targets are always compiled, so that they keep up; share/dev/fuzz links them with libFuzzer.
add_library(topo_fuzz_targets OBJECT fuzz/targets.cpp)
target_link_libraries(topo_fuzz_targets PUBLIC topo_api)
target_compile_options(topo_fuzz_targets PRIVATE -O0)
if(TOPO_SANITIZE MATCHES fuzzer-no-link)
  add_executable(topo_fuzz)
  target_link_libraries(topo_fuzz PRIVATE topo_fuzz_targets)
  target_link_options(topo_fuzz PRIVATE -fsanitize=fuzzer)
endif()

add_executable(topo_floor bench/floor.cpp)
target_link_libraries(topo_floor PRIVATE topo_xml)
set_target_properties(topo_floor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TOPO_STATIC_RUNTIME)
  target_link_options(topo_floor PRIVATE -static-libstdc++ -static-libgcc)
endif()

# The tests note each rule that fires, and the last of them demands that none is left.
set(fired_rules ${PROJECT_BINARY_DIR}/fired-rules)
add_test(NAME forget-fired-rules COMMAND ${CMAKE_COMMAND} -E rm -f ${fired_rules})
set_tests_properties(forget-fired-rules PROPERTIES FIXTURES_SETUP no-rule-fired)
add_test(NAME every-rule COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/system/every_rule.sh ${PROJECT_BINARY_DIR})
set_tests_properties(every-rule PROPERTIES FIXTURES_REQUIRED rules-fired ENVIRONMENT TOPO_FIRED_RULES=${fired_rules} SKIP_RETURN_CODE 77)

foreach(folder base findings xml machine inventory loader fabric trim detect plan fleet validate diff guest health job network bind memory render cli)
  add_test(NAME ${folder} COMMAND topo_tests "[${folder}]~[live]")
  set_tests_properties(${folder} PROPERTIES FIXTURES_REQUIRED no-rule-fired FIXTURES_SETUP rules-fired
    ENVIRONMENT TOPO_FIRED_RULES=${fired_rules})
endforeach()
# The longest starts first.
set_tests_properties(cli PROPERTIES COST 100)

# Each script says what it needs, and is skipped without it.
set(scripts live shared)
if(NOT TOPO_SANITIZE)
  list(APPEND scripts rocm engines slurm wiring gres monitoring report hooks daemonset qemu limits unprivileged threads generated install manual)
endif()
foreach(script IN LISTS scripts)
  add_test(NAME system/${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/system/${script}.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(system/${script} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS system)
endforeach()
