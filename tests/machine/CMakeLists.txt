warpbox_tests(machine LABEL emulator)
