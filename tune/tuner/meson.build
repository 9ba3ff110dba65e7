executable('tephra-tune',
           'budget.cpp', 'main.cpp', 'options.cpp', 'rates.cpp', 'search.cpp', 'spans.cpp', 'store.cpp', 'trials.cpp',
           dependencies: problems_dep, link_language: 'cpp',
           cpp_pch: '../../test/pch/numerics.hpp',
           install: true)
