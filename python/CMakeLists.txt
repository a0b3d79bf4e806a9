# The package's native module. pip builds it through pyproject.toml. In a build folder, the whole package stands
# in python/, for PYTHONPATH.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

Python_add_library(tolk_python MODULE WITH_SOABI native.cpp)
target_link_libraries(tolk_python PRIVATE tolk_api pybind11::headers)
# Other packages bring their own copies of our libraries, so this exports nothing but its entry point.
target_link_options(tolk_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(tolk_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY tolk
                                             CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tolk_python DESTINATION tolk COMPONENT python EXCLUDE_FROM_ALL)

file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tolk/*.py* tolk/py.typed)
foreach(file IN LISTS package_files)
  configure_file(${file} ${file} COPYONLY)
endforeach()
