// What the tuning tables choose. docs/tuning.md has the same list.

namespace tephra::z::getrf {

/// By max(m, n). Each row of the table is a size class, and so a launch. A class that the chosen
/// way cannot take goes to the next that can.
enum class ClassVariant { right_looking, registers, bordered, left_looking };
inline constexpr std::array<std::string_view, 4> class_variants{"right_looking", "registers",
                                                                "bordered", "left_looking"};
inline constinit tuning::Parameter class_variant({"getrf_vbatched", precision, "variant",
                                                  class_variants});

/// For right_looking, by a class's largest size: the blocks that share a multiprocessor, and the
/// columns to which one of them applies a panel at a time.
inline constexpr std::array<std::string_view, 4> task_block_counts{"1", "2", "3", "4"};
inline constinit tuning::Parameter task_blocks({"getrf_vbatched", precision, "blocks",
                                                task_block_counts});
inline constexpr std::array<std::string_view, 4> task_widths{"64", "32", "96", "128"};
inline constinit tuning::Parameter task_width({"getrf_vbatched", precision, "columns",
                                               task_widths});

/// The same: once no more rows or columns than this remain, one block finishes the matrix.
inline constexpr std::array<std::string_view, 5> remainders{"256", "32", "128", "192", "320"};
inline constinit tuning::Parameter task_finish({"getrf_vbatched", precision, "finish", remainders});

/// For left_looking too: the KiB of a multiprocessor's shared memory that a class leaves to L1.
inline constexpr std::array<std::string_view, 3> cache_sizes{"0", "32", "64"};
inline constinit tuning::Parameter task_cache({"getrf_vbatched", precision, "cache", cache_sizes});

/// By the batch's largest size: the longest batch whose classes start by falling size. A longer one
/// is likely to be of small matrices, which start first, and run while the host launches the rest.
inline constexpr std::array<std::string_view, 3> batch_lengths{"8192", "1024", "65536"};
inline constinit tuning::Parameter short_batch({"getrf_vbatched", precision, "batch",
                                                batch_lengths});

}  // namespace tephra::z::getrf
