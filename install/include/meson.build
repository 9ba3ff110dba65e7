gathered_headers = custom_target('public headers',
                                 input: [public_headers, cxx_headers, generated_public_headers],
                                 output: public_header_names,
                                 command: ['cp', '-p', '@INPUT@', '@OUTDIR@'])
