warpbox_tests(check LABEL emulator USES ptx machine plain check gpu)
