cmake_minimum_required(VERSION 3.21)
project(topo VERSION 0.3.0 LANGUAGES CXX
  DESCRIPTION "Inspector for GPU nodes and the topology files of NCCL, RCCL and SCCL")

option(TOPO_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TOPO_STATIC_RUNTIME "Link libstdc++ and pugixml statically, so that the binary needs only glibc" ON)
option(TOPO_WERROR "Treat compiler warnings as errors" OFF)
option(TOPO_WITH_ROCM "Build the ROCm-SMI and HIP adapters if their headers are found" ON)
option(TOPO_PRECOMPILE "Precompile the headers of other libraries" OFF)
set(TOPO_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(GNUInstallDirs)
include(share/cmake/Dependencies.cmake)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers -ffunction-sections -fdata-sections -fvisibility=hidden -fno-plt
  -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= $<$<BOOL:${TOPO_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 raises these inside std::string and std::optional when it optimises.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(TOPO_SANITIZE)
  # UBSan's own messages would be 100 MB of data that every start of the program relocates. It traps instead, and
  # AddressSanitizer prints where, given ASAN_OPTIONS=handle_sigill=1.
  add_compile_options(-fsanitize=${TOPO_SANITIZE} -fno-sanitize-recover=all -fsanitize-undefined-trap-on-error
    -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TOPO_SANITIZE})
endif()

set(TOPO_COMMON_HEADERS <algorithm> <chrono> <deque> <filesystem> <functional> <map> <mutex> <optional> <set> <span> <variant>
  <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)

add_subdirectory(lib/topo)
add_subdirectory(apps/topo)
add_subdirectory(apps/generate)
include(share/cmake/Packaging.cmake)
if(TOPO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
