# Runs the generator on each template. The library's results land in this folder's twin in the
# build tree.

# Jinja2 may be beside Meson, or in the Python on the PATH.
python = import('python').find_installation(modules: ['jinja2'], required: false)
if not python.found()
  python = import('python').find_installation('python3', modules: ['jinja2'])
endif
generate = [python, files('../generator/__main__.py'), '--precisions', ','.join(precisions)]
generator_modules = files('../generator/catalogue.py', '../generator/cli.py', '../generator/family.py', '../generator/tuning.py')
header_folder = get_option('includedir') / 'tephra'

root = meson.project_source_root()

# By the folder of the build tree in which their outputs land.
template_dirs = {
  'generated': [root / 'templates'] + own_template_dirs,
  'bindings/python': get_option('python') ? [root / 'bindings/python/templates'] : [],
  'test': get_option('tests') ? [root / 'test/templates'] : [],
  'bench': have_problems ? [root / 'bench/templates'] : [],
}

# Paths are strings, since a subproject may not name its parent's files in any other way.
templates = {}
foreach kind, folders : template_dirs
  found = {}
  foreach folder : folders
    foreach name : run_command(generate, 'find', folder, '.cu', '.cpp', check: true).stdout().split()
      stem = fs.stem(name)
      assert(stem not in found, 'two templates are named @0@: @1@ and @2@'.format(stem, found.get(stem, ''), folder / name))
      found += {stem: folder / name}
    endforeach
  endforeach
  templates += {kind: found}
endforeach

# A choice of families brings their suites and problems, util, the user's own templates, and what all those need.
if not all_families
  library = templates['generated']
  foreach family : get_option('families')
    assert(family in library, 'families: there is no @0@; choose from @1@'.format(family, ','.join(library.keys())))
  endforeach
  choice = ['--chosen', library['util']]
  foreach kind, found : templates
    foreach stem, path : found
      if stem in get_option('families') or fs.parent(path) not in [root / 'templates', root / kind / 'templates']
        choice += ['--chosen', path]
      endif
      if kind == 'generated' or stem in get_option('families') or stem not in library
        choice += ['--among', kind, path]
      endif
    endforeach
  endforeach
  answer = run_command(generate, 'needs', choice, check: false)
  assert(answer.returncode() == 0, '\n' + answer.stderr())
  needed = answer.stdout().split('\n')
endif

# For each kind, the files that each template yields in the precisions that are built.
plans = {}
foreach kind, found : templates
  paths = []
  foreach stem, path : found
    paths += all_families or path in needed ? [path] : []
  endforeach

  # Meson plans again after each edit of a file that a command here has named.
  units = run_command(generate, 'units', paths, check: false)
  assert(units.returncode() == 0, '\n' + units.stderr())
  run_command('true', units.stdout().split('\n'), check: true)
  answer = run_command(generate, 'plans', paths, check: false)
  assert(answer.returncode() == 0, '\n' + answer.stderr())

  plan = []
  foreach line : answer.stdout().split('\n')
    if line == ''
      continue
    endif
    stem = line.split(':')[0]
    plan += {'stem': stem,
             'outputs': line.split(':')[1].split(),
             'command': [generate, 'expand', found[stem], '@OUTDIR@', '--depfile', '@DEPFILE@']}
  endforeach
  plans += {kind: plan}
endforeach

families = []
family_sources = []
family_kernels = []
merged_kernels = []
family_tests = []
family_benchmarks = []
interfaces = []
generated_public_headers = []
public_header_names = []
umbrellas = {'h': [], 'hpp': []}

foreach plan : plans['generated']
  stem = plan['stem']
  families += stem
  outputs = plan['outputs']
  install_folders = []
  foreach output : outputs
    is_public = output.endswith('.h') or output == f'tephra_@stem@.hpp'
    install_folders += is_public ? header_folder : false
  endforeach
  family = custom_target(output: outputs,
                         depfile: stem + '.d',
                         command: plan['command'],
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
      group = output
      foreach precision : precisions + ['ds', 'zc']
        group = group.replace(f'_@precision@_', '_')
      endforeach
      kernel_groups += {group: kernel_groups.get(group, []) + [family[index]]}
    elif output.endswith('.hpp') and output != f'tephra_@stem@.hpp'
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

tuning_tables = []
foreach folder : [root] + own_template_dirs
  tables = folder / 'tune'
  foreach name : fs.is_dir(tables) ? run_command(generate, 'find', tables, '.csv', check: true).stdout().split() : []
    tuning_tables += tables / name
  endforeach
endforeach
family_sources += custom_target(output: 'tuning_tables.cpp',
                                command: [generate, 'tuning', '@OUTPUT@', tuning_tables],
                                depend_files: generator_modules + tuning_tables)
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
