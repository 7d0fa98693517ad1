warpbox_tests(reference LABEL emulator)
