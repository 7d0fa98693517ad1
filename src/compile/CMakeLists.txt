warpbox_folder(compile PARTS driver ir twin cache diagnostics USES base
               LIBRARIES nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
