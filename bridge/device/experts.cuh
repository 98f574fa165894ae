// A table with an entry for each expert, spread over a block's threads. One more entry stands for
// rows that belong to no expert.
#ifndef IXB_DEVICE_EXPERTS_CUH
#define IXB_DEVICE_EXPERTS_CUH

#include "device/collective.cuh"

namespace ixb {

constexpr int EXPERT_THREADS = 256;
constexpr int EXPERT_TEAMS = EXPERT_THREADS / TEAM;

// The entries from `first` to before `end` are this thread's.
struct ExpertShare {
    int first, end;

    explicit DEVICE_INLINE ExpertShare(int experts) {
        const int each = divide_up(experts + 1, EXPERT_THREADS);
        first = (int)threadIdx.x * each;
        end = least(first + each, experts + 1);
    }
};

// Rows that share their expert. Rows of no expert have a number that is out of range, and a tile
// past the last has no rows.
struct RowTile {
    int first, count, expert;
};

// Each expert's rows, cut into tiles of `tile_rows`. One block writes it, and each block of a
// product then reads its own entry.
struct TileTable {
    RowTile *tiles;
    int size, tile_rows;
};

// Rows that lie in the order of their experts. A negative count is 0, the counts are cut off at the
// last row, and rows past their sum belong to no expert.
struct ExpertRows {
    const int *counts;
    int experts, rows;

    // How many rows `expert` has, if they start at row `first`.
    DEVICE_INLINE int count_of(int expert, int first) const {
        return expert < experts ? clamped(counts[expert], 0, rows - first) : rows - first;
    }

    // For every thread of a block.
    DEVICE_INLINE void write_tiles(const TileTable &table, int *team_totals) const {
        for (int at = (int)threadIdx.x; at < table.size; at += EXPERT_THREADS)
            table.tiles[at] = {0, 0, 0};
        const ExpertShare share(experts);
        int own_rows = 0, own_tiles = 0;
        for (int expert = share.first; expert < share.end; expert++)
            own_rows += count_of(expert, own_rows);
        const int first_row = block_sum_before(own_rows, rows, team_totals);
        for (int expert = share.first, row = first_row; expert < share.end; expert++) {
            const int count = count_of(expert, row);
            own_tiles += divide_up(count, table.tile_rows);
            row += count;
        }
        RowTile *tile = table.tiles + block_sum_before(own_tiles, rows, team_totals);
        for (int expert = share.first, row = first_row; expert < share.end; expert++) {
            const int count = count_of(expert, row);
            for (int done = 0; done < count; done += table.tile_rows)
                *tile++ = {row + done, least(count - done, table.tile_rows), expert};
            row += count;
        }
    }

    // The slow way to a table's entry, for a call that has no memory for one.
    DEVICE_INLINE RowTile walk_to_tile(int index, int tile_rows) const {
        for (int expert = 0, row = 0; expert <= experts; expert++) {
            const int count = count_of(expert, row), tiles = divide_up(count, tile_rows);
            if (index < tiles)
                return {row + index * tile_rows, least(count - index * tile_rows, tile_rows),
                        expert};
            index -= tiles;
            row += count;
        }
        return {0, 0, 0};
    }
};

} // namespace ixb

#endif
