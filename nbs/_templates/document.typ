// The look of every PDF. It uses only the fonts that come with Typst.
#set page(paper: "a4", margin: (x: 2.3cm, y: 2.4cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 11pt, lang: "en")
#set par(justify: true, leading: 0.6em)
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading: set text(fill: rgb("#014b75"))
#show link: set text(fill: rgb("#0165a0"))
// Code is shaded, and what it prints is not.
#show raw.where(block: true): it => block(
  width: 100%, inset: 6pt, radius: 2pt, fill: if it.lang != "txt" { luma(247) }, spacing: 0.7em,
  {
    // Printed columns are unreadable once they wrap, so they shrink if that makes them fit.
    let longest = calc.max(1, ..it.text.split("\n").map(line => line.clusters().len()))
    let fitting = 15.9cm / (0.603 * longest) // a letter is 0.602em wide
    set par(justify: false)
    set text(size: if it.lang == "txt" and fitting >= 5pt { calc.min(7.2pt, fitting) } else { 7.2pt })
    it
  },
)
// A word too long for its line or its column may break anywhere.
#let breakable(word) = word.text.clusters().map(box).join()
#show regex("\\S{60,}"): breakable
#show figure: set block(spacing: 1.4em)
#show figure.caption: set text(size: 9.5pt)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.where(kind: table): set block(breakable: true)
#show figure.caption.where(kind: table): it => block(sticky: true, spacing: 0.7em, it)
#show quote: it => block(inset: (left: 10pt, y: 4pt), stroke: (left: 2pt + rgb("#0173b2")), it.body)

#let title-block(title, byline) = align(center, {
  set par(justify: false)
  text(size: 20pt, weight: "bold", title)
  if byline != "" { block(text(fill: luma(90), byline)) }
  v(0.8em)
})

// A link to a place that the document lacks stays plain text.
#let anchor(name) = [#metadata(name)<anchor>]
#let link-within(name, body) = context {
  let target = query(<anchor>).find(place => place.value == name)
  if target == none { body } else { link(target.location(), body) }
}

#let not-shown(body) = highlight(fill: rgb("#fff4ed"), text(fill: rgb("#7d3200"), hyphenate: false, body))
#let panel(fill, width, body) = layout(room => block(
  fill: fill, inset: 4pt, width: if type(width) == ratio { width } else { calc.min(width.to-absolute(), room.width) }, body,
))

// A picture keeps its shape, and shrinks to fit the page with room for a caption.
#let (widest, tallest) = (16.4cm, 22cm)
#let picture(file, width: auto, height: auto, alt: "") = layout(room => {
  let own = measure(image(file))
  let shape = own.width / own.height
  let space = calc.min(room.width, widest)
  let wanted = if type(width) == ratio { space * width }
    else if width != auto { width.to-absolute() }
    else if type(height) == length { height.to-absolute() * shape }
    else { own.width }
  image(file, width: calc.max(0.1pt, calc.min(wanted, space, tallest * shape)), alt: alt)
})

// Tables. One that is too wide first wraps its text, then shrinks its type, and is then cut into
// bands of columns, each with the rows' labels.
#let (usual-type, smallest-type) = (9.5pt, 7pt)
#let (too-long, word-start) = (regex("\\S{29,}"), regex(".{0,28}")) // a longer word may break anywhere
#let narrowest-prose = 7em // a narrower column would hold one word a line
#let padding = 0.5em
#let inset = (x: padding, y: 0.34em)
#let capital = 0.658em // the height of a line
#let spaces = (left: (h(padding), none), right: (h(1fr), h(padding)), center: (h(1fr), h(1fr)))

// A row has an entry for each column: content, content with a fill, or the column where its cell began.
#let body-of(entry) = if type(entry) == dictionary { entry.body } else { entry }

// The least and the most that each column can use. A sample gives a row, and its cell's longest word.
#let column-needs(rows, measured, count) = {
  let (least, most) = ((0pt,) * count, (0pt,) * count)
  let (edges, prose) = ((2 * padding).to-absolute() + 0.5pt, narrowest-prose.to-absolute())
  for (column, width, samples) in measured.sorted(key: group => group.at(1)) {
    let whole = measure(for (y, _) in samples { body-of(rows.at(y).cells.at(column)) + linebreak() }).width
    let narrow = if whole <= prose { whole } else {
      let words = samples.map(((_, word)) => word.match(word-start).text)
      calc.min(whole, calc.max(prose, measure(strong(words.dedup().join("\n"))).width))
    }
    let spanned = range(column, column + width)
    let lack(widths, need) = calc.max(0pt, need + edges - spanned.map(x => widths.at(x)).sum()) / width
    let (more-least, more-most) = (lack(least, narrow), lack(most, whole))
    for x in spanned {
      least.at(x) += more-least
      most.at(x) = calc.max(most.at(x) + more-most, least.at(x))
    }
  }
  (least, most)
}

// Runs of columns that each fit the room, beside the labels.
#let bands(least, labels, room) = {
  let need(columns) = columns.map(x => least.at(x)).sum(default: 0pt)
  let repeated = range(calc.max(labels, 1))
  if need(repeated) > room / 2 { repeated = () }
  let found = (repeated,)
  for x in range(repeated.len(), least.len()) {
    if found.last().len() > repeated.len() and need(found.last() + (x,)) > room { found.push(repeated) }
    found.last().push(x)
  }
  found
}

// Boxes stand in for the cells of a compact table, unless text that wraps would leave their fills uneven.
#let band-table(rows, columns, widths, sides, header, compact, wraps) = {
  let cells(y) = {
    let (row, found) = (rows.at(y), ())
    for (x, width) in columns.zip(widths) {
      let first = if type(row.cells.at(x)) == int { row.cells.at(x) } else { x }
      if found != () and found.last().first == first {
        found.last() += (span: found.last().span + 1, width: found.last().width + width, side: center)
      } else {
        let entry = row.cells.at(first)
        let cell = if type(entry) == dictionary { entry } else { (body: entry, fill: none) }
        found.push((first: first, span: 1, width: width, side: sides.at(first), ..cell))
      }
    }
    if compact and y >= header and row.brief and not (wraps and found.any(cell => cell.fill != none)) {
      (table.cell(colspan: columns.len(), inset: if wraps { 0pt } else { (x: 0pt) }, align: left, for cell in found {
        if wraps {
          box(width: cell.width, inset: inset, baseline: top, align(cell.side, cell.body))
        } else { // on one line, spaces do the work of `inset` and `align` in less memory
          let (before, after) = spaces.at(repr(cell.side))
          box(width: cell.width, height: capital, baseline: top, fill: cell.fill, outset: (y: inset.y - 0.1pt), before + cell.body + after)
        }
      }),)
    } else {
      for cell in found {
        (table.cell(colspan: cell.span, fill: cell.fill, align: cell.side + if y < header { bottom } else { top }, cell.body),)
      }
    }
  }
  table(
    columns: widths, inset: inset,
    stroke: (_, y) => (top: if y == 0 { 0.8pt } else if y == header { 0.4pt } else if y > header { 0.2pt + luma(215) }),
    ..if header > 0 { (table.header(..range(header).map(cells).flatten()),) },
    ..range(header, rows.len()).map(cells).flatten(),
    table.hline(y: rows.len(), stroke: 0.8pt),
  )
}

#let data-table(rows, measured, sides, header, labels, compact: false) = {
  set text(size: usual-type, hyphenate: false)
  set par(justify: false)
  show too-long: breakable
  layout(room => {
    let space = calc.min(room.width, widest)
    let (least, most) = column-needs(rows, measured, sides.len())
    let shrink = calc.clamp(0.999 * space / calc.max(least.sum(), 1pt), smallest-type / usual-type, 1)
    set text(size: usual-type * shrink)
    for columns in bands(least.map(width => width * shrink), labels, space) {
      let (low, high) = (least, most).map(widths => columns.map(x => widths.at(x) * shrink))
      let share = calc.clamp((space - low.sum()) / calc.max(high.sum() - low.sum(), 0.01pt), 0, 1)
      let widths = low.zip(high).map(((low, high)) => low + (high - low) * share)
      let wraps = share < 1 and low != high
      let band = band-table(rows, columns, widths, sides, header, compact, wraps)
      // A short table stays on one page. Keeping a long one whole would leave a large gap.
      let short = not wraps and rows.len() <= 12 and rows.all(row => row.brief)
      block(breakable: not short and (rows.len() > 25 or measure(band).height > tallest / 3), band)
    }
  })
}
