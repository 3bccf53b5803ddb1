find_path(PG_QUERY_HEADERS pg_query.h)
find_library(PG_QUERY_LIBRARY pg_query)
if(NOT PG_QUERY_HEADERS OR NOT PG_QUERY_LIBRARY)
  message(WARNING "`treadle query` is left out of this build; it needs libpg-query-dev")
  return()
endif()

treadle_component(query treadle_harness treadle_editing ${PG_QUERY_LIBRARY})
target_include_directories(treadle_query SYSTEM PRIVATE ${PG_QUERY_HEADERS})
