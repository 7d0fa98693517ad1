warpbox_tests(trace LABEL emulator USES trace machine ptx)
