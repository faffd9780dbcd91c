# cmake -DSOURCES=<list> -DSALT=<text> -DOUTPUT=<header> -P hash_sources.cmake
set(hashes "${SALT}")
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${OUTPUT} "#pragma once\ninline constexpr char kSourceHash[] = \"${hash}\";\n")
