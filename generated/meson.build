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

# For each folder of templates, the files that each yields in the precisions that are built.
plans = {}
foreach folder, wanted : {'templates': true, 'test/templates': get_option('tests'), 'bench/templates': have_problems}
  path = meson.project_source_root() / folder
  found = []
  foreach name : wanted ? run_command(generate, 'find', path, check: true).stdout().split() : []
    found += files(path / name) # as a file, so that Meson plans again after each edit of it
  endforeach
  answer = run_command(generate, 'plans', found, check: false)
  assert(answer.returncode() == 0, '\n' + answer.stderr())

  plan = {}
  foreach line : answer.stdout().split('\n')
    if ':' in line
      plan += {line.split(':')[0]: line.split(':')[1].split()}
    endif
  endforeach
  plans += {folder: plan}
endforeach

family_sources = []
family_kernels = []
merged_kernels = []
family_tests = []
family_benchmarks = []
interfaces = []
generated_public_headers = []
public_header_names = []
umbrellas = {'h': [], 'hpp': []}

foreach name, outputs : plans['templates']
  stem = fs.stem(name)
  install_folders = []
  foreach output : outputs
    is_public = output.endswith('.h') or output == f'tephra_@stem@.hpp'
    install_folders += is_public ? header_folder : false
  endforeach
  family = custom_target(name,
                         input: meson.project_source_root() / 'templates' / name,
                         output: outputs,
                         depfile: name + '.d',
                         command: expand,
                         install: true,
                         install_dir: install_folders)

  kernel_groups = {}
  foreach index : range(outputs.length())
    output = outputs[index]
    if output.endswith('.test.cpp')
      family_tests += family[index]
    elif output.endswith('.benchmark.cpp')
      family_benchmarks += family[index]
    elif output.endswith('.cpp')
      family_sources += family[index]
    elif output.endswith('.cu')
      family_kernels += family[index]
      # Such as getrf_steps.cu, for getrf_d_steps.cu and its like.
      prefix = stem + '_'
      precision = output.split(prefix)[1].split('_')[0]
      group = output.replace(prefix + precision + '_', prefix)
      kernel_groups += {group: kernel_groups.get(group, []) + [family[index]]}
    elif output == stem + '.hpp'
      interfaces += family[index]
    else
      generated_public_headers += family[index]
      public_header_names += output
      suffix = output.split('.')[1]
      if fs.stem(output) == 'tephra_' + stem
        umbrellas += {suffix: umbrellas[suffix] + [output]}
      endif
    endif
  endforeach

  # nvcc spends seconds on the headers of each file.
  foreach group, members : get_option('merge_precisions') ? kernel_groups : {}
    merged_kernels += custom_target(input: members, output: group, command: ['cat', '@INPUT@'], capture: true)
  endforeach
endforeach

foreach suffix, members : umbrellas
  public_header_names += 'tephra_routines.' + suffix
  generated_public_headers += custom_target(output: public_header_names[-1],
                                            command: [generate, 'umbrella', '@OUTPUT@', members],
                                            depend_files: generator_modules,
                                            install: true,
                                            install_dir: header_folder)
endforeach
generated_headers = generated_public_headers + interfaces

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
public_header_names += 'magma_config.h'
generated_public_headers += configure_file(input: config_template,
                                           output: public_header_names[-1],
                                           configuration: config,
                                           install_dir: header_folder)
