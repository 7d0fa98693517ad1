warpbox_tests(ptx LABEL emulator USES ptx)
