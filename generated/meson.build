# Runs the generator on each template in templates/. The results land in this folder's twin in the
# build tree.

# Jinja2 may be beside Meson, or in the Python on the PATH.
python = import('python').find_installation(modules: ['jinja2'], required: false)
if not python.found()
  python = import('python').find_installation('python3', modules: ['jinja2'])
endif
generate = [python, files('../generator/__main__.py'), '--precisions', ','.join(precisions)]
expand = [generate, 'expand', '@INPUT@', '@OUTDIR@', '--depfile', '@DEPFILE@']
generator_modules = files('../generator/catalogue.py', '../generator/cli.py', '../generator/family.py', '../generator/tuning.py')
header_folder = get_option('includedir') / 'tephra'

family_sources = []
family_kernels = []
merged_kernels = []
generated_headers = []
interfaces = []
umbrella_members = []
installed_header_names = ['magma_config.h', 'tephra_routines.h']

templates = meson.project_source_root() / 'templates'
foreach name : run_command(generate, 'find', templates, check: true).stdout().split()
  # Naming the template here makes Meson plan again after each edit of it.
  template = files(templates / name)
  plan = run_command(generate, 'plan', template, check: false)
  assert(plan.returncode() == 0, '\n' + plan.stderr())
  outputs = plan.stdout().split()
  if outputs.length() == 0
    continue
  endif

  install_folders = []
  foreach output : outputs
    install_folders += output.endswith('.h') ? header_folder : false
  endforeach
  family = custom_target(name,
                         input: template,
                         output: outputs,
                         depfile: name + '.d',
                         command: expand,
                         install: true,
                         install_dir: install_folders)

  kernel_groups = {}
  foreach index : range(outputs.length())
    output = outputs[index]
    if output.endswith('.cpp')
      family_sources += family[index]
    elif output.endswith('.cu')
      family_kernels += family[index]
      # Such as getrf_steps.cu, for getrf_d_steps.cu and its like.
      prefix = fs.stem(name) + '_'
      precision = output.split(prefix)[1].split('_')[0]
      group = output.replace(prefix + precision + '_', prefix)
      kernel_groups += {group: kernel_groups.get(group, []) + [family[index]]}
    else
      generated_headers += family[index]
    endif
    if output.endswith('.hpp')
      interfaces += family[index]
    elif output.endswith('.h')
      installed_header_names += output
    endif
    if output == 'tephra_@0@.h'.format(fs.stem(name))
      umbrella_members += output
    endif
  endforeach

  # nvcc spends seconds on the headers of each file.
  foreach group, members : get_option('merge_precisions') ? kernel_groups : {}
    merged_kernels += custom_target(input: members, output: group, command: ['cat', '@INPUT@'], capture: true)
  endforeach
endforeach

generated_headers += custom_target(output: 'tephra_routines.h',
                                   command: [generate, 'umbrella', '@OUTPUT@', umbrella_members],
                                   depend_files: generator_modules,
                                   install: true,
                                   install_dir: header_folder)

tables = meson.project_source_root() / 'tune'
tuning_tables = []
foreach name : run_command(generate, 'find', tables, check: true).stdout().split()
  tuning_tables += files(tables / name)
endforeach
family_sources += custom_target(input: tuning_tables,
                                output: 'tuning_tables.cpp',
                                command: [generate, 'tuning', '@OUTPUT@', '@INPUT@'],
                                depend_files: generator_modules)
family_sources += custom_target(input: interfaces,
                                output: 'tuning_catalogue.cpp',
                                command: [generate, 'catalogue', '@OUTPUT@', '@INPUT@'],
                                depend_files: generator_modules)

version = meson.project_version().split('.')
config = configuration_data({'major': version[0], 'minor': version[1], 'patch': version[2]})
config.set('MAGMA_HAVE_CUDA', have_cuda)
foreach precision : ['s', 'd', 'c', 'z']
  config.set('TEPHRA_HAVE_' + precision.to_upper(), precision in precisions)
endforeach
configure_file(input: config_template, output: 'magma_config.h', configuration: config, install_dir: header_folder)
