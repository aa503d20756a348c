find_package(absl CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(packaged REQUIRED IMPORTED_TARGET re2 libisal libzstd)
pkg_check_modules(xxhash REQUIRED libxxhash) # Only its header is used.
find_library(CSV_LIBRARY csv REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# Writes the files, one after another, as a raw string literal for #include.
function(embed output)
  set(content "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    string(APPEND content "${text}")
  endforeach()
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${output} CONTENT "R\"embedded(${content})embedded\"\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

# A file is offered to the formats in this order.
set(builtin founding serving llama-bench mlperf devices harnesses plain)
list(TRANSFORM builtin REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/formats/builtin/\\0.yaml")
embed(formats.yaml.inc ${builtin})
embed(page.css.inc ${CMAKE_CURRENT_SOURCE_DIR}/report/page.css)

# From bytes to series. It is a library of its own so that it can be tested alone.
file(GLOB_RECURSE reader CONFIGURE_DEPENDS model/*.cpp stats/*.cpp yaml/*.cpp input/*.cpp formats/*.cpp)
add_library(inferbudget_reader STATIC ${reader})
target_include_directories(inferbudget_reader PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(inferbudget_reader SYSTEM PUBLIC ${xxhash_INCLUDE_DIRS})
target_compile_definitions(inferbudget_reader PUBLIC INFERBUDGET_VERSION="${PROJECT_VERSION}")
target_link_libraries(inferbudget_reader
  PUBLIC absl::flat_hash_map fmt::fmt simdjson::simdjson nlohmann_json::nlohmann_json PkgConfig::packaged Threads::Threads
  PRIVATE Boost::headers FastFloat::fast_float yaml-cpp::yaml-cpp ${CSV_LIBRARY})

file(GLOB_RECURSE core CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM core ${reader} ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.cpp ${CMAKE_CURRENT_SOURCE_DIR}/cli/allocation.cpp)
add_library(inferbudget_core STATIC ${core})
target_link_libraries(inferbudget_core PUBLIC inferbudget_reader pugixml::pugixml PRIVATE CLI11::CLI11 ${CMAKE_DL_LIBS})

# libcurl is not linked, but loaded when it is needed.
set(libcurl_soname libcurl.so.4)
target_include_directories(inferbudget_core SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
set_source_files_properties(github/api.cpp PROPERTIES COMPILE_DEFINITIONS INFERBUDGET_LIBCURL="${libcurl_soname}")

add_executable(inferbudget cli/main.cpp)
if(NOT INFERBUDGET_SANITIZE) # A sanitizer brings its own.
  target_sources(inferbudget PRIVATE cli/allocation.cpp)
endif()
target_link_libraries(inferbudget PRIVATE inferbudget_core)
set_target_properties(inferbudget PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(packaging.cmake)
