warpbox_folder(compile LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
