cmake_minimum_required(VERSION 3.15)
project(MyBot CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_executable(MyBot MyBot.cpp)
target_compile_features(MyBot PRIVATE cxx_std_17)
target_compile_options(MyBot PRIVATE "$<IF:$<CXX_COMPILER_ID:MSVC>,/W4,-Wall;-Wextra>")
# The expression stops Visual Studio from adding a folder for each configuration.
set_target_properties(MyBot PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")
if(MINGW)
  # So that the bot starts without the compiler's DLLs on the PATH.
  target_link_options(MyBot PRIVATE -static)
endif()
