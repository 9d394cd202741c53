#include "picture/graphviz/plugin.hpp"

#include <gvc.h>

#include <memory>

bool ensue_lay_out(const std::string& dot, std::string& svg) {
  static GVC_t* const context = gvContext();
  agseterr(AGMAX);  // Messages are kept for `aglasterr`, and not printed.
  const std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> graph(agmemread(dot.c_str()), agclose);
  char* data = nullptr;
  unsigned size = 0;
  const bool is_laid_out = graph && gvLayout(context, graph.get(), "dot") == 0;
  const bool is_drawn = is_laid_out && gvRenderData(context, graph.get(), "svg", &data, &size) == 0;
  if (is_drawn) {
    svg.assign(data, size);
  } else if (const char* message = aglasterr()) {
    svg = message;
  }
  gvFreeRenderData(data);
  if (is_laid_out) gvFreeLayout(context, graph.get());
  return is_drawn;
}
