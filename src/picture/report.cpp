#include "picture/report.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "base/render.hpp"
#include "explain/why.hpp"
#include "picture/graph.hpp"
#include "picture/markup.hpp"
#include "picture/page/files.hpp"
#include "picture/timeline.hpp"
#include "report/answer.hpp"
#include "report/json.hpp"

namespace ensue::picture {
namespace {

constexpr std::size_t most_graph_parts_on_page = 600;
constexpr std::size_t most_statements = 1'000;
constexpr std::size_t most_bytes_of_statement = 4'000;

// The live page matches sections by their ids, and so it needs the empty ones too.
std::string section(std::string_view id, std::string_view heading, const std::string& body) {
  const bool has_heading = !heading.empty() && !body.empty();
  return fmt::format("<section id=\"{}\">{}{}</section>\n", id,
                     has_heading ? fmt::format("<h2>{}</h2>\n", heading) : "", body);
}

std::string described(const std::string& name, const std::string& description) {
  std::string text = fmt::format("<b>{}</b>", escaped(name));
  return description.empty() ? text : text + fmt::format(" <i>{}</i>", escaped(description));
}

std::string json_numbers(const std::vector<double>& numbers, bool is_exact) {
  std::string text = "[";
  for (const double x : numbers) {
    if (text.size() > 1) text += ',';
    text += std::isnan(x)                    ? "null"
            : is_exact || x == std::trunc(x) ? fmt::format("{}", x)
                                             : fmt::format("{:.7g}", x);
  }
  return text + ']';
}

std::string json_scale(const Scale& scale) {
  return fmt::format(R"({{"low":{},"high":{},"from":{},"to":{}}})", scale.range.low,
                     scale.range.high, scale.from, scale.to);
}

// Inside a script element, only a `<` can mean anything to the HTML parser.
std::string json_text(std::string_view text) {
  std::string safe;
  for (const char c : json_string(text)) safe += c == '<' ? "\\u003c" : std::string(1, c);
  return safe;
}

std::string figure_html(const Figure& figure) {
  const Timeline timeline = draw_timeline(figure, Medium::page);
  if (timeline.places.empty()) return timeline.svg;
  std::string runs;
  for (const auto& [name, start, end, step] : figure.runs) {
    runs += fmt::format(R"({}{{"name":{},"start":{},"end":{},"step":{}}})", runs.empty() ? "" : ",",
                        json_text(name), start, end, step);
  }
  std::string all;
  for (const auto& [track, series, height, colour] : timeline.places) {
    std::string names = track->look == Track::Look::truth ? R"("false","true")" : "";
    for (const std::string& name : track->names)
      names += (names.empty() ? "" : ",") + json_text(name);
    all += fmt::format(R"({}{{"atom":{},"run":{},"colour":"{}","height":{},"isCurve":{},"blur":{},)"
                       R"("names":[{}],"times":{},"values":{}}})",
                       all.empty() ? "" : ",\n", json_text(track->atom), series->run, colour,
                       json_scale(height), track->look == Track::Look::curve, series->blur, names,
                       json_numbers(series->times, true), json_numbers(series->values, false));
  }
  return fmt::format(
      R"(<p class="hint">Point for values. Drag to zoom in, double-click to zoom out.)"
      R"(<span class="if-live"> Click to ask why.</span> <button id="whole" hidden>Show all</button>)"
      R"(</p>{}<script type="application/json">{{"time":{},"runs":[{}],"series":[{}]}}</script>)",
      timeline.svg, json_scale(timeline.time), runs, all);
}

std::string finding_html(const Report& report, const Finding& finding) {
  const Property& property = *finding.property;
  std::string verdict(name_of(finding.verdict));
  if (property.is_refuted) verdict += finding.is_as_expected() ? ", as expected" : ", unexpectedly";
  if (finding.is_vacuous) verdict += ", vacuously";
  std::string details;
  if (finding.time) {
    details += fmt::format(R"(<button data-time="{}">at time {}</button> )", finding.time->real(),
                           finding.time->text());
  }
  for (const auto& [variable, value] : finding.bindings) {
    details += fmt::format("<code>{} = {}</code> ", escaped(variable),
                           escaped(report.model->terms.text(value)));
  }
  details +=
      fmt::format(R"(<button class="if-live" data-why="{}">why</button>)", escaped(property.name));
  for (const Finding::Reason& reason : finding.reasons) {
    details += "<p>" + escaped(explain::reason_text(report.sources, reason)) + "</p>";
  }
  return fmt::format(R"(<li><span class="verdict {}">{}</span><div>{} {}{}</div></li>)"
                     "\n",
                     finding.is_as_expected() ? "good" : "bad", verdict,
                     described(property.name, property.description), details,
                     messages_html(report.sources, finding.errors));
}

std::string verdicts_html(const Report& report) {
  std::string items;
  for (const Finding& finding : report.results.findings) items += finding_html(report, finding);
  return items.empty() ? "" : "<ul>" + items + "</ul>";
}

std::string measures_html(const Report& report) {
  std::string rows;
  for (const auto& [measure, value, errors] : report.results.measurements) {
    rows += fmt::format(R"(<div class="row"><span>{}</span><output>{}</output>{}</div>)"
                        "\n",
                        described(measure->name, measure->description),
                        !errors.empty()        ? "error"
                        : !value.is_definite() ? "no value"
                        : value.is(Kind::real) ? fmt::format("{:.7g}", value.as_real())
                                               : escaped(report.model->terms.text(value)),
                        messages_html(report.sources, errors));
  }
  return rows;
}

std::string slider_html(const Parameter& parameter, const Slider& slider) {
  const auto is_whole = [](Value value) { return value.is(Kind::integer); };
  // `param weight = 1 within [0, 1]` is hardly meant as a switch.
  const bool counts = is_whole(slider.as_written) && is_whole(canonical(parameter.lowest)) &&
                      parameter.highest.as_real() - parameter.lowest.as_real() > 2;
  const std::string common = fmt::format(
      R"(min="{}" max="{}" step="{}" value="{}" aria-label="{}")",
      number_text(canonical(parameter.lowest)), number_text(canonical(parameter.highest)),
      counts ? "1" : "any", number_text(canonical(parameter.value)), escaped(parameter.name));
  return fmt::format(R"(<div class="row slider{}" data-name="{}" data-written="{}"><span>{}</span>)"
                     R"(<input type="number" {}><input type="range" {}>)"
                     R"(<button title="Back to the file's value">reset</button></div>)",
                     slider.is_moved ? " moved" : "", escaped(parameter.name),
                     number_text(slider.as_written),
                     described(parameter.name, parameter.description), common, common);
}

std::string parameters_html(const Report& report) {
  const Model& model = *report.model;
  std::string sliders;
  std::string others;
  for (const Parameter& parameter : model.parameters) {
    const auto slider = std::ranges::find(report.sliders, parameter.name, &Slider::name);
    if (slider != report.sliders.end()) {
      sliders += slider_html(parameter, *slider) + '\n';
    } else {
      others += fmt::format(R"(<div class="row"><span>{}</span><output>{}</output></div>)"
                            "\n",
                            described(parameter.name, parameter.description),
                            escaped(model.terms.text(canonical(parameter.value))));
    }
  }
  return sliders + others;
}

// As they are written, in the order of the files.
std::string rules_html(const Report& report) {
  const Model& model = *report.model;
  std::set<Span> spans;
  for (const Rule& rule : model.rules) spans.insert(rule.span);
  for (const Setting& setting : model.settings) spans.insert(setting.span);
  for (const Definition& definition : model.definitions) {
    const State& state = model.states[definition.effects.front().state];
    if (state.role != State::Role::memory) spans.insert(definition.span);
  }
  spans.erase(Span{});
  std::string text;
  std::size_t count = 0;
  Span before;
  std::size_t line = 1;
  for (const Span span : spans) {
    if (++count > most_statements) {
      return text + fmt::format("<p>{} more are left out.</p>", spans.size() - most_statements);
    }
    if (span.file != before.file) {
      text += fmt::format("<h3>{}</h3>\n", escaped(report.sources[span.file].path));
      before = {span.file};
      line = 1;
    }
    line += std::ranges::count(report.sources.text({span.file, before.begin, span.begin}), '\n');
    before = span;
    const std::string_view whole = report.sources.text(span);
    text += fmt::format("<div><small>line {}</small><pre>{}{}</pre></div>\n", line,
                        escaped_lines(whole.substr(0, most_bytes_of_statement)),
                        whole.size() > most_bytes_of_statement ? " …" : "");
  }
  return text;
}

std::string graph_html(const Model& model) {
  try {
    return "<div>" + draw_graph(Plan(model), most_graph_parts_on_page) + "</div>";
  } catch (const Error& error) {
    return fmt::format("<p>It is not drawn: {}.</p>", escaped(error.what()));
  }
}

void append_answer(std::string& html, const Sources& sources, const explain::Answer& answer) {
  const AnswerLine line = line_of(sources, answer);
  std::string head = fmt::format("<b>{}</b>{}", escaped(line.subject), escaped(line.reason));
  if (!line.place.empty()) head += fmt::format(" <small>{}</small>", escaped(line.place));
  if (answer.is_cut && answer.kind == explain::Answer::Kind::atom) {
    head += fmt::format(R"( <button data-ask="{}" data-at="{}">go on</button>)",
                        escaped(answer.name), answer.time ? answer.time->text() : "");
  }
  if (line.notes.empty() && line.branches.empty()) {
    html += "<div>" + head + "</div>\n";
    return;
  }
  html += "<details open><summary>" + head + "</summary>\n";
  for (const std::string& note : line.notes) html += "<p>" + escaped(note) + "</p>\n";
  for (const explain::Answer* branch : line.branches) append_answer(html, sources, *branch);
  html += "</details>\n";
}

std::string page(const std::string& title, const std::string& sections, bool is_live) {
  return fmt::format(
      R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:{connect}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body class="{kind}">
<header><h1>{title}</h1><span id="status" role="status"></span><progress id="progress" hidden></progress><button id="cancel" hidden>Cancel</button><button id="again" hidden>Run again</button></header>
<main>
{sections}</main>
<aside id="why" hidden><button>Close</button><h2></h2><div></div></aside>
<div id="tip" hidden></div>
<script type="module">
{script}{live}</script>
</body>
</html>
)html",
      fmt::arg("connect", is_live ? "; connect-src 'self'" : ""), fmt::arg("title", escaped(title)),
      fmt::arg("style", page_css), fmt::arg("kind", is_live ? "live" : "report"),
      fmt::arg("sections", sections), fmt::arg("script", figure_js),
      fmt::arg("live", is_live ? live_js : ""));
}

}  // namespace

std::string messages_html(const Sources& sources, const Diagnostics& messages) {
  if (messages.empty()) return {};
  const bool has_error = std::ranges::count(messages, Severity::error, &Diagnostic::severity) > 0;
  return fmt::format(R"(<pre class="{}">{}</pre>)", has_error ? "error" : "warning",
                     escaped_lines(render(sources, messages)));
}

std::string answer_html(const Sources& sources, const explain::Answer& answer) {
  std::string html;
  append_answer(html, sources, answer);
  return html;
}

std::string report_sections(Report report) {
  const bool has_model = report.model != nullptr;
  for (const Finding& finding : report.results.findings) {
    if (!report.figure || finding.verdict != Verdict::fails || !finding.time) continue;
    const double time = finding.time->real();
    const Range drawn = report.figure->time();
    if (time < drawn.low || time > drawn.high) continue;
    report.figure->flags.push_back({time, finding.property->name + " fails"});
  }
  return fmt::format("<div id=\"side\">\n{}{}</div>\n<div id=\"centre\">\n{}{}{}{}{}{}</div>\n",
                     section("parameters", "Parameters", has_model ? parameters_html(report) : ""),
                     section("measures", "Measures", measures_html(report)),
                     section("messages", "", messages_html(report.sources, report.messages)),
                     section("figure", "", report.figure ? figure_html(*report.figure) : ""),
                     section("verdicts", "Properties", verdicts_html(report)),
                     section("rules", "Rules", has_model ? rules_html(report) : ""),
                     section("graph", "Dependencies", has_model ? graph_html(*report.model) : ""),
                     section("origin", "", escaped(report.origin)));
}

std::string report_page(const std::string& title, Report report) {
  return page(title, report_sections(std::move(report)), false);
}

std::string live_page(const std::string& title) {
  const Sources no_sources;
  return page(title, report_sections({no_sources}), true);
}

}  // namespace ensue::picture
