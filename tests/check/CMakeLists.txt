warpbox_tests(check LABEL emulator USES ptx machine check gpu)
