warpbox_tests(machine LABEL emulator USES ptx machine)
