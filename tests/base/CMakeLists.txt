warpbox_tests(base LABEL emulator USES base)
