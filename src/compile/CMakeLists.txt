warpbox_folder(compile PARTS driver ir cache diagnostics USES base
               LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
