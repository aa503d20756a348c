find_package(doctest CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
# The distribution's, which has the packaged modules.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

# Optimising the tests takes far longer than running them.
add_compile_options(-O0)
# Clang would warn of what doctest and RapidCheck do in their own headers.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:-Wno-cpp;-Wno-c2y-extensions;-Wno-deprecated-declarations>")

add_library(test_support STATIC support.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC readers doctest::doctest rapidcheck)
target_precompile_headers(test_support PRIVATE <algorithm> <filesystem> <functional> <map> <set> <fmt/format.h> <rapidcheck.h>)

foreach(suite reader gate)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}_tests ${sources})
  target_link_libraries(${suite}_tests PRIVATE test_support)
  target_precompile_headers(${suite}_tests REUSE_FROM test_support)
  add_test(NAME ${suite} COMMAND ${suite}_tests)
  set_tests_properties(${suite} PROPERTIES LABELS unit)
endforeach()
# These two libraries are what the parsers are held against.
target_link_libraries(reader_tests PRIVATE simdjson::simdjson ${CSV_LIBRARY})
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
target_link_libraries(gate_tests PRIVATE cli pugixml::pugixml PkgConfig::zip)

foreach(suite action runners history pages processes limits)
  add_test(NAME ${suite} COMMAND ${PYTHON} -B -m unittest test_${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end)
  set_tests_properties(${suite} PROPERTIES ENVIRONMENT INFERBUDGET=$<TARGET_FILE:inferbudget> TIMEOUT 900)
endforeach()
# Sanitizers reserve more address space than these allow.
set_tests_properties(limits PROPERTIES LABELS unsanitized)

# Always compiled; linked where libFuzzer is.
foreach(target splitter budget snapshot tensors)
  add_library(fuzz_${target}_code OBJECT fuzz/${target}.cpp)
  target_link_libraries(fuzz_${target}_code PUBLIC report)
  if(INFERBUDGET_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_${target})
    target_link_libraries(fuzz_${target} PRIVATE fuzz_${target}_code)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
    add_test(NAME fuzz_${target} COMMAND fuzz_${target} -runs=0 ${CMAKE_CURRENT_SOURCE_DIR}/fixtures ${PROJECT_SOURCE_DIR}/budgets)
  endif()
endforeach()
