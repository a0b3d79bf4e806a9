cmake_minimum_required(VERSION 3.22)
project(embed_tolk LANGUAGES CXX)

set(TOLK_GIT "" CACHE STRING "A git URL to build tolk from, in place of an installed one")
if(TOLK_GIT)
  include(FetchContent)
  FetchContent_Declare(tolk GIT_REPOSITORY ${TOLK_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(tolk)
else()
  find_package(tolk 0.1 REQUIRED)
endif()

add_executable(embed main.cpp gated.cpp qrnn.cpp)
target_link_libraries(embed PRIVATE tolk::tolk)
