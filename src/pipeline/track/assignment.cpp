#include "pipeline/track/assignment.hpp"

#include <queue>

namespace framewell::track {
namespace {

/// Adds one row at a time, by the cheapest chain of rows that each move to another column. Prices
/// on the columns keep every move's cost above 0, so Dijkstra's search finds that chain. Each row
/// also has a column of its own, with no gain, which stands for staying unpaired.
class Market {
 public:
  Market(const std::vector<std::vector<Candidate>>& rows, int columns)
      : rows_(rows), real_columns_(columns), columns_(columns + rows.size()), held_(rows.size()) {}

  void add(int row) {
    Moves moves;
    offer(row, 0, moves);
    std::vector<int> reached;
    Move move;
    do {
      do {
        move = moves.top();
        moves.pop();
      } while (columns_[move.to.column].search == row);
      Column& column = columns_[move.to.column];
      column.search = row;
      column.way = move;
      reached.push_back(move.to.column);
      if (column.row != unpaired) offer(column.row, move.cost + profit(held_[column.row]), moves);
    } while (columns_[move.to.column].row != unpaired);

    for (const int index : reached) columns_[index].price += move.cost - columns_[index].way.cost;
    for (;;) {
      const int left = held_[move.row].column;
      held_[move.row] = move.to;
      columns_[move.to.column].row = move.row;
      if (move.row == row) return;
      move = columns_[left].way;
    }
  }

  int column_of(int row) const {
    return held_[row].column < real_columns_ ? held_[row].column : unpaired;
  }

 private:
  struct Move {
    double cost = 0;
    int row = 0;
    Candidate to;

    bool operator<(const Move& other) const { return cost > other.cost; }
  };
  using Moves = std::priority_queue<Move>;

  struct Column {
    double price = 0;
    int row = unpaired;
    int search = unpaired;  ///< The last row whose search reached it, by `way`.
    Move way;
  };

  double profit(const Candidate& pair) const { return pair.gain - columns_[pair.column].price; }

  void offer(int row, double cost, Moves& moves) const {
    const Candidate alone{real_columns_ + row, 0};
    moves.push({cost - profit(alone), row, alone});
    for (const Candidate& pair : rows_[row]) moves.push({cost - profit(pair), row, pair});
  }

  const std::vector<std::vector<Candidate>>& rows_;
  int real_columns_;
  std::vector<Column> columns_;
  std::vector<Candidate> held_;
};

}  // namespace

std::vector<int> assign(const std::vector<std::vector<Candidate>>& rows, int columns) {
  Market market(rows, columns);
  std::vector<int> chosen(rows.size());
  for (int row = 0; row < std::ssize(rows); ++row) market.add(row);
  for (int row = 0; row < std::ssize(rows); ++row) chosen[row] = market.column_of(row);
  return chosen;
}

}  // namespace framewell::track
