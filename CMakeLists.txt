cmake_minimum_required(VERSION 4.4)
project(inferbudget VERSION 1.3.0 DESCRIPTION "A regression gate for ML inference" LANGUAGES CXX)

# Clang is for the linters, sanitizers and fuzzers, and reads GCC 16's library.
if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
   AND NOT (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "inferbudget needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
                      "${CMAKE_CXX_COMPILER_VERSION}. With micromamba on the PATH, .ci/build gets it from conda-forge.")
endif()

option(BUILD_TESTING "Build the tests" OFF)
option(INFERBUDGET_WERROR "Treat warnings as errors" OFF)
set(INFERBUDGET_SANITIZE "" CACHE STRING "Sanitizers for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The last one allows #embed.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    $<IF:$<CXX_COMPILER_ID:GNU>,-Wno-c++26-extensions,-Wno-c23-extensions>)
if(INFERBUDGET_WERROR)
  add_compile_options(-Werror)
endif()
if(INFERBUDGET_SANITIZE)
  add_compile_options(-fsanitize=${INFERBUDGET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${INFERBUDGET_SANITIZE})
endif()

# The system's C++ runtime may be older than the compiler's.
separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} -print-file-name=libstdc++.so OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
file(REAL_PATH ${runtime} runtime)
cmake_path(GET runtime PARENT_PATH CMAKE_BUILD_RPATH)

add_subdirectory(src)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
